// How long a thread is held up, as the live data and the number of threads grow. The thread replaces
// parts of the live data at a steady rate, and times the gaps between its own steps.
//
// The arguments are the live megabytes and the number of other threads. -Xmx should be twice the first.
// flags: -Xmx1g
// args: 512 10
import java.util.*;
import java.util.concurrent.locks.LockSupport;

public class PauseScaling {
    static final int SECONDS = 10, TREE_DEPTH = 4, TREE_BYTES = 4680, FRAMES = 30;
    static final long STEP_NANOS = 50_000, NOTICEABLE_NANOS = 100_000;

    record Node(Node left, Node right, byte[] data) {}

    static volatile Object garbage;

    static Node build(int depth) {
        return depth == 0 ? new Node(null, null, new byte[256]) : new Node(build(depth - 1), build(depth - 1), null);
    }

    /** Like a pool's worker: deep in its stack, and rarely awake. */
    static int linger(int frames, int seed) {
        Object held = new int[] {frames};
        if (frames > 0) return linger(frames - 1, seed) + held.hashCode();
        for (SplittableRandom random = new SplittableRandom(seed); ; garbage = new byte[100])
            LockSupport.parkNanos(random.nextLong(1_000_000_000L, 9_000_000_000L));
    }

    /** Returns the noticeable gaps, in order of length. */
    static double[] churn(Node[] trees) {
        SplittableRandom random = new SplittableRandom(1);
        double[] gaps = new double[1 << 17];
        int count = 0;
        long before = System.nanoTime(), due = before;
        for (long end = before + SECONDS * 1_000_000_000L; before < end; ) {
            if (before >= due) {
                trees[random.nextInt(trees.length)] = build(TREE_DEPTH);
                for (int i = 0; i < 3; i++) garbage = build(TREE_DEPTH);
                due += STEP_NANOS;
            }
            long now = System.nanoTime();
            if (now - before > NOTICEABLE_NANOS) gaps[count++] = (now - before) / 1e6;
            before = now;
        }
        return Arrays.stream(gaps, 0, Math.max(count, 1)).sorted().toArray();
    }

    public static void main(String[] args) {
        Node[] trees = new Node[(int) ((Long.parseLong(args[0]) << 20) / TREE_BYTES)];
        Arrays.setAll(trees, i -> build(TREE_DEPTH));
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            int seed = i;
            Thread.ofPlatform().daemon().start(() -> linger(FRAMES, seed));
        }
        double[] gaps = churn(trees);
        System.out.println("trees " + trees.length);
        System.err.println("metric gaps " + gaps.length);
        System.err.println("metric median_gap_ms " + gaps[gaps.length / 2]);
        System.err.println("metric p99_gap_ms " + gaps[(int) (gaps.length * 0.99)]);
        System.err.println("metric max_ms " + gaps[gaps.length - 1]);
    }
}
