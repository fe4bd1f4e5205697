// Spends its time in `round` until its input ends.
import java.util.function.IntUnaryOperator;

public class Promoted {
    static IntUnaryOperator[] operators = {n -> n + 1, n -> n * 3, n -> n ^ 5, n -> n >> 1, n -> -n, n -> n | 8, n -> n - 7};

    static int round(int value) {
        for (IntUnaryOperator operator : operators) value = operator.applyAsInt(value);
        return value;
    }

    public static void main(String[] args) throws Exception {
        Thread.ofPlatform().daemon().start(() -> {
            while (round(3) == -11) continue;
            System.exit(1);
        });
        System.in.read();
    }
}
