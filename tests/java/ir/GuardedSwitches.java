// javac makes a loop of a pattern switch with a `when` clause.
// flags: -XX:CompileThresholdScaling=0.1
public class GuardedSwitches {
    // ir: no poll
    static int oneGuard(Object value) {
        return switch (value) {
            case String text when text.isEmpty() -> 1;
            case String text -> 2;
            default -> 3;
        };
    }

    static int threeGuards(Object value) {
        return switch (value) {
            case Integer number when number < 0 -> 1;
            case String text when text.isEmpty() -> 2;
            case Integer number when number < 9 -> 3;
            case Integer number -> 4;
            default -> 5;
        };
    }

    public static void main(String[] args) {
        Object[] values = {"", "text", -1, 1, 10, 1.0};
        long sum = 0;
        for (int i = 0; i < 6000; i++) sum = sum * 7 + oneGuard(values[i % 6]) + 3 * threeGuards(values[i % 6]);
        System.out.println(sum);
    }
}
