// The top tier sees a shared method as one caller uses it. Each of its guesses then fails.
// flags: -Xbatch -XX:+IgnoreUnrecognizedVMOptions -XX:+StressTopTier -XX:CompileThresholdScaling=0.1
import java.util.function.IntUnaryOperator;

public class TopTier {
    record Plus(int amount) implements IntUnaryOperator {
        public int applyAsInt(int value) { return value + amount; }
    }

    static final IntUnaryOperator[] ALL = {n -> n ^ 1, n -> n >> 1, n -> -n, n -> n | 2, n -> n & 99, n -> ~n, n -> n << 2, n -> n - 7};

    static int apply(IntUnaryOperator operator, int value) { return operator.applyAsInt(value); }

    static int scale(boolean squares, int value) { return squares ? value * value : value + 1; }

    static int length(Object text) { return text == null ? -1 : ((CharSequence) text).length(); }

    // ir: inlines TopTier$Plus.applyAsInt; no call; no call_leaf
    static int oneReceiver(IntUnaryOperator operator, int value) { return apply(operator, value); }

    // ir: call interface
    static int manyReceivers(IntUnaryOperator operator, int value) { return apply(operator, value); }

    // ir: no mul
    static int oneWay(boolean squares, int value) { return scale(squares, value); }

    // ir: 1 mul
    static int bothWays(boolean squares, int value) { return scale(squares, value); }

    // ir: inlines String.length; no call
    static int oneClass(Object text) { return length(text); }

    static int rare(int value) {
        for (int i = 0; i < 3; i++) value = (value * 31 + i) % 1001 + (value >> 3) - (value << 2) + (value ^ i) + (value | 5) - (value & 9);
        return value * 7 + value / 3 - value % 5;
    }

    // ir: does not inline TopTier.rare
    static int seldom(int value) { return value % 200 == 0 ? rare(value) : value; }

    public static void main(String[] args) {
        Object[] texts = {null, "text", new StringBuilder("builder"), new StringBuffer("buffer"), java.nio.CharBuffer.allocate(3)};
        IntUnaryOperator plus = new Plus(3);
        long sum = 0;
        for (int i = 0; i < 10_000; i++) {
            sum += manyReceivers(ALL[i % ALL.length], i) + bothWays(i % 2 == 0, i) + length(texts[i % texts.length]);
            sum += oneReceiver(plus, i) + oneWay(false, i) + oneClass(texts[1]) + seldom(i);
        }
        System.out.println(sum);
        System.out.println(oneReceiver(ALL[2], 5) + " " + oneWay(true, 5) + " " + oneClass(null));
    }
}
