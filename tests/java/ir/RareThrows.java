// A check that has hardly run is still expected to pass.
// flags: -XX:CompileThresholdScaling=0.1
import java.util.stream.IntStream;

public class RareThrows {
    static final RuntimeException FAILURE = new IllegalStateException();

    // The profile has seen the second test too seldom to rule its throw out.
    // ir osr: 1 throw; no throw in hot blocks
    static int sum(int[] values, int limit) {
        int sum = 0;
        for (int value : values) {
            if (value % 400 == 0 && sum > limit) throw FAILURE;
            sum += value;
        }
        return sum;
    }

    public static void main(String[] args) {
        int[] values = IntStream.range(0, 50_000).toArray();
        long total = sum(values, Integer.MAX_VALUE);
        try {
            total += sum(values, 1_000);
        } catch (IllegalStateException e) {
            total = -total;
        }
        System.out.println(total);
    }
}
