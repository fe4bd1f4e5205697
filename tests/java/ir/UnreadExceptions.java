// A failed check goes straight to a handler that at most tests the exception's class. Any other handler gets the message and the trace.
// flags: -Xbatch -XX:CompileThresholdScaling=0.1 -XX:-OmitStackTraceInFastThrow
public class UnreadExceptions {
    static RuntimeException kept;

    static int element(int[] numbers, int index) { return numbers[index]; }

    // ir: inlines UnreadExceptions.element; no call_runtime; no new
    static int dropped(int[] numbers, int index) {
        try {
            return element(numbers, index);
        } catch (IndexOutOfBoundsException e) {
            return -1;
        }
    }

    // ir: no call_runtime
    static int classified(int[] numbers, int index) {
        try {
            return numbers[index];
        } catch (RuntimeException e) {
            return e instanceof NullPointerException ? -1 : -2;
        }
    }

    // ir: no call_runtime
    static Class<?> classOf(Object[] objects, Object value, int divisor) {
        try {
            objects[0] = value;
            return (Integer) value / divisor > 0 ? int.class : void.class;
        } catch (IllegalStateException e) {
            return null;
        } catch (RuntimeException e) {
            return e.getClass();
        }
    }

    // ir: call_runtime throw_index_out_of_bounds
    static int described(int[] numbers, int index) {
        try {
            return numbers[index];
        } catch (RuntimeException e) {
            return e.getMessage().length();
        }
    }

    // ir: call_runtime throw_index_out_of_bounds
    static int keep(int[] numbers, int index) {
        try {
            return numbers[index];
        } catch (RuntimeException e) {
            if (index == 5) kept = e;
            return -1;
        }
    }

    public static void main(String[] args) {
        int[] numbers = {3, 1, 4, 1};
        long sum = 0;
        for (int i = 0; i < 5_000; i++) {
            sum = sum * 3 + dropped(numbers, i % 6) + classified(i % 5 == 0 ? null : numbers, i % 6) + described(numbers, i % 12) + keep(numbers, i % 6);
            sum += classOf(i % 5 == 0 ? new String[1] : new Object[1], i % 7 == 0 ? "text" : i, i % 3).getName().hashCode();
        }
        System.out.println(sum + " " + kept + " " + java.util.Arrays.toString(kept.getStackTrace()));
    }
}
