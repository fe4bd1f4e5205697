// Callers that have been specialised to their usual receivers stay right when they get others, and
// when the classes of the usual ones are unloaded.
// flags: -Xbatch
import module java.base;

public class CallingContexts {
    static final int[] VALUES = IntStream.range(0, 2_000).toArray();

    abstract static class Step {
        int apply(int value) { return value + 1; }
    }

    static class Plain extends Step {}

    static class Twice extends Step {
        int apply(int value) { return 2 * value; }
    }

    public static class Negate implements IntUnaryOperator {
        public int applyAsInt(int value) { return -value; }
    }

    static int failAtLast(int value) {
        if (value == VALUES.length - 1) throw new ArithmeticException();
        return value;
    }

    static int fold(IntUnaryOperator operator, Step step) {
        int hash = 0;
        for (int value : VALUES) hash = 31 * hash + step.apply(operator.applyAsInt(value));
        return hash;
    }

    static int first(IntUnaryOperator operator, Step step) { return fold(operator, step) + 1; }

    static int second(IntUnaryOperator operator, Step step) { return fold(operator, step) + 2; }

    static IntUnaryOperator unloadable() throws Exception {
        byte[] bytes = CallingContexts.class.getResourceAsStream("CallingContexts$Negate.class").readAllBytes();
        return (IntUnaryOperator) MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass().getConstructor().newInstance();
    }

    public static void main(String[] args) throws Exception {
        List<IntUnaryOperator> operators = List.of(n -> n ^ 5, n -> n >> 1, n -> n * n, CallingContexts::failAtLast, n -> n % 7);
        List<Step> steps = List.of(new Step() {}, new Step() { int apply(int value) { return ~value; } }, new Plain(), new Twice());
        for (int phase = 0; phase < 3; phase++) {
            long sum = 0;
            for (int i = 0; i < 20; i++) {
                try {
                    sum += first(operators.get(i % 5), steps.get(i % 4)) + second(operators.get(i % 5), steps.get(i % 3));
                } catch (ArithmeticException e) {
                    sum += e.getStackTrace().length;
                }
            }
            IntUnaryOperator usual = unloadable();
            for (int i = 0; i < 550; i++) sum += first(usual, steps.get(2)) + second(operators.get(4), steps.get(3));
            System.out.println(sum);
            usual = null;
            System.gc();
        }
    }
}
