// What a virtual thread's yield costs below a shallow and a deep stack, and below a lock in each frame, in CPU nanoseconds.
// flags: -Xmx512m -Djdk.virtualThreadScheduler.parallelism=1
import module java.base;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

public class YieldsAtDepth {
    static final int THREADS = 10, YIELDS = 100_000;
    static final OperatingSystemMXBean SYSTEM = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    static volatile int[] escaped;

    static int descend(int depth, int[] count) {
        if (depth > 0) return descend(depth - 1, count) + count.length;
        for (int i = 0; i < YIELDS; i++) {
            count[0]++;
            Thread.yield();
        }
        return count[0];
    }

    static int descendWithLocks(int depth, int[] count) {
        if (depth == 0) return descend(0, count);
        int[] lock = escaped = new int[1];
        synchronized (lock) {
            return descendWithLocks(depth - 1, count);
        }
    }

    static double nanosAt(int depth, boolean holdsLocks) {
        long start = SYSTEM.getProcessCpuTime();
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < THREADS; i++) executor.submit(() -> holdsLocks ? descendWithLocks(depth, new int[1]) : descend(depth, new int[1]));
        }
        return (double) (SYSTEM.getProcessCpuTime() - start) / THREADS / YIELDS;
    }

    static void report(String name, int depth, boolean holdsLocks) {
        double nanos = IntStream.range(0, 4).mapToDouble(_ -> nanosAt(depth, holdsLocks)).average().getAsDouble();
        System.err.println("metric " + name + "_" + depth + "_ns " + nanos);
    }

    public static void main(String[] args) {
        for (int i = 0; i < 4; i++) nanosAt(10, i % 2 == 0);
        for (int depth : new int[] {0, 15, 150, 1500}) report("depth", depth, false);
        for (int depth : new int[] {1, 15, 1500}) report("locks", depth, true);
        System.out.println("done");
    }
}
