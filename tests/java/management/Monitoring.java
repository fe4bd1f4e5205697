// What monitoring tools switch on: wait counts, CPU times, stack depth limits, peak resets and memory thresholds.
// flags: -Xmx128m
import module java.base;
import java.lang.management.*;
import javax.management.NotificationEmitter;

public class Monitoring {
    static final com.sun.management.ThreadMXBean THREADS = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static volatile Object sink;

    public static void main(String[] args) throws Exception {
        Object lock = new Object(), outer = new Object();
        Thread worker = Thread.ofPlatform().name("worker").unstarted(() -> { synchronized (outer) { enterAndWait(lock); } });
        long id = worker.threadId();
        synchronized (lock) {
            worker.start();
            while (THREADS.getThreadInfo(id).getLockOwnerName() == null) Thread.sleep(1);
            show("time while not monitored", THREADS.getThreadInfo(id).getBlockedTime());
            THREADS.setThreadContentionMonitoringEnabled(true);
            ThreadInfo info = THREADS.getThreadInfo(id);
            show("blocked", info.getThreadState() + " by " + info.getLockOwnerName() + " " + (info.getBlockedCount() > 0) + " " + info.getStackTrace().length);
        }
        while (worker.getState() != Thread.State.WAITING) Thread.sleep(1);
        ThreadInfo waiting = THREADS.getThreadInfo(id);
        show("waiting", waiting.getWaitedCount() + " " + (waiting.getWaitedTime() >= 0) + " " + waiting.getLockInfo().getIdentityHashCode() / System.identityHashCode(lock));
        for (int depth : new int[] {1, 100}) {
            ThreadInfo info = THREADS.getThreadInfo(new long[] {id}, true, false, depth)[0];
            show("monitors within " + depth + " frames", Stream.of(info.getLockedMonitors()).map(m -> m.getLockedStackFrame().getMethodName()).toList());
        }
        show("dump has both", Stream.of(THREADS.dumpAllThreads(true, true)).map(ThreadInfo::getThreadName).toList().containsAll(List.of("main", "worker")));
        show("times of others", THREADS.getThreadCpuTime(id) > 0 && THREADS.getThreadUserTime(id) >= 0);
        show("batches", Arrays.stream(THREADS.getThreadAllocatedBytes(new long[] {id, Long.MAX_VALUE})).map(bytes -> Math.min(bytes, 0)).boxed().toList());
        int peak = THREADS.getPeakThreadCount();
        worker.interrupt();
        worker.join();
        while (THREADS.getThreadCpuTime(id) != -1) Thread.sleep(1);
        THREADS.resetPeakThreadCount();
        show("peak falls", THREADS.getPeakThreadCount() < peak);
        show("total allocation", THREADS.getTotalThreadAllocatedBytes() > 0);

        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener((n, unused) -> heard.add(n.getType()), null, null);
        MemoryPoolMXBean old = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()).findAny().orElseThrow();
        old.setUsageThreshold(30 << 20);
        old.setCollectionUsageThreshold(30 << 20);
        show("exceeded at first", old.isCollectionUsageThresholdExceeded());
        sink = new byte[40 << 20];
        System.gc();
        Set<String> types = new TreeSet<>();
        while (types.size() < 2) types.add(heard.take());
        show("notifications", types);
        sink = null;
        System.gc();
        show("peak stays", old.getPeakUsage().getUsed() >= 40 << 20);
        old.resetPeakUsage();
        show("peak is reset", old.getPeakUsage().getUsed() < 40 << 20);
    }

    static void enterAndWait(Object lock) {
        synchronized (lock) {
            try {
                while (true) lock.wait();
            } catch (InterruptedException expected) {
                sink = null;
            }
        }
    }

    static void show(String name, Object value) { System.out.println(name + ": " + value); }
}
