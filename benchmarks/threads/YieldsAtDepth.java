// What a virtual thread's yield costs below a shallow and a deep stack, in CPU nanoseconds.
// flags: -Xmx512m -Djdk.virtualThreadScheduler.parallelism=1
import module java.base;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

public class YieldsAtDepth {
    static final int THREADS = 10, YIELDS = 20_000;
    static final OperatingSystemMXBean SYSTEM = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

    static int descend(int depth, int[] count) {
        if (depth > 0) return descend(depth - 1, count) + count.length;
        for (int i = 0; i < YIELDS; i++) {
            count[0]++;
            Thread.yield();
        }
        return count[0];
    }

    static double nanosAt(int depth) {
        long start = SYSTEM.getProcessCpuTime();
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < THREADS; i++) executor.submit(() -> descend(depth, new int[1]));
        }
        return (double) (SYSTEM.getProcessCpuTime() - start) / THREADS / YIELDS;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 4; i++) nanosAt(10);
        for (int depth : new int[] {0, 15, 150, 1500}) {
            double nanos = IntStream.range(0, 5).mapToDouble(_ -> nanosAt(depth)).average().getAsDouble();
            System.err.println("metric depth_" + depth + "_ns " + nanos);
        }
        System.out.println("done");
    }
}
