// What collections take from a thread that sits on a deep stack and allocates nothing: its longest
// steps in CPU microseconds, as the median of the forty longest.
// flags: -Xmx256m -Xss256m
import module java.base;
import java.lang.management.ManagementFactory;

public class PausesAtDepth {
    static final int COLLECTIONS = 40;
    static volatile Object garbage;

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(bean -> bean.getCollectionCount()).sum();
    }

    static long watch(AtomicBoolean isOver) {
        var threads = ManagementFactory.getThreadMXBean();
        long[] longest = new long[COLLECTIONS];
        for (long last = threads.getCurrentThreadCpuTime(); !isOver.get(); ) {
            long now = threads.getCurrentThreadCpuTime();
            if (now - last > longest[0]) {
                longest[0] = now - last;
                Arrays.sort(longest);
            }
            last = threads.getCurrentThreadCpuTime();
            for (int i = 0; i < 100; i++) Thread.onSpinWait();
        }
        return longest[COLLECTIONS / 2];
    }

    static long descend(int depth, AtomicBoolean isOver) {
        int[] own = {depth};
        garbage = own;
        return (depth == 0 ? watch(isOver) : descend(depth - 1, isOver)) + own[0] - depth;
    }

    public static void main(String[] args) throws Exception {
        for (int depth : new int[] {1000, 10_000, 100_000}) {
            var isOver = new AtomicBoolean();
            var task = new FutureTask<>(() -> descend(depth, isOver));
            Thread.ofPlatform().start(task);
            Thread.sleep(200);
            for (long end = collections() + 2 * COLLECTIONS; collections() < end; ) {
                for (int i = 0; i < 1000; i++) garbage = new byte[1000];
            }
            isOver.set(true);
            System.err.println("metric depth_" + depth + "_us " + task.get() / 1000);
        }
        System.out.println("done");
    }
}
