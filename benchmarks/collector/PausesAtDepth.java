// What a collection takes from a thread that allocates on top of a deep stack: the median of its forty
// longest steps, in CPU microseconds. Of two rounds it takes the better, as the first touches new memory.
// flags: -Xmx256m -Xss256m
import module java.base;
import java.lang.management.ManagementFactory;

public class PausesAtDepth {
    static final int KEPT = 40, STEPS = 400_000;
    static volatile Object garbage;

    static long allocate() {
        var threads = ManagementFactory.getThreadMXBean();
        long[] longest = new long[KEPT];
        long last = threads.getCurrentThreadCpuTime();
        for (int step = 0; step < STEPS; step++) {
            for (int i = 0; i < 20; i++) garbage = new byte[1000];
            long now = threads.getCurrentThreadCpuTime();
            if (now - last > longest[0]) {
                longest[0] = now - last;
                Arrays.sort(longest);
            }
            last = now;
        }
        return longest[KEPT / 2];
    }

    static long descend(int depth) {
        int[] own = {depth};
        garbage = own;
        return (depth == 0 ? Math.min(allocate(), allocate()) : descend(depth - 1)) + own[0] - depth;
    }

    public static void main(String[] args) throws Exception {
        for (int depth : new int[] {1000, 10_000, 100_000}) {
            var task = new FutureTask<>(() -> descend(depth));
            Thread.ofPlatform().start(task);
            System.err.println("metric depth_" + depth + "_us " + task.get() / 1000);
        }
        System.out.println("done");
    }
}
