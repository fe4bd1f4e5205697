import java.util.ArrayList;
import java.util.List;

// Has one known fault of each kind, for Analysis to find.
public class Workload {
    static final List<byte[]> LEAK = new ArrayList<>();
    static final class Till {}
    static volatile Object sink;

    static void burn() {
        long value = 1;
        var clock = java.lang.management.ManagementFactory.getThreadMXBean();
        for (long end = clock.getCurrentThreadCpuTime() + 3_000_000_000L; clock.getCurrentThreadCpuTime() < end; ) {
            for (int i = 0; i < 10_000_000; i++) value = value * 6364136223846793005L + (value >>> 17);
        }
        sink = value;
    }

    static void churn() throws InterruptedException {
        for (int i = 0; i < 2_000_000; i++) {
            sink = new long[254];
            if (i % 100 == 0) LEAK.add(new byte[4000]);
            if (i % 1000 == 0) Thread.sleep(1);
        }
    }

    static void contend() throws InterruptedException {
        Till till = new Till();
        for (int i = 0; i < 10; i++) {
            Thread waiter = new Thread(() -> {
                synchronized (till) {
                    sink = till;
                }
            });
            synchronized (till) {
                waiter.start();
                while (waiter.getState() != Thread.State.BLOCKED) Thread.sleep(1);
                Thread.sleep(100);
            }
            waiter.join();
        }
    }

    public static void main(String[] args) throws Exception {
        burn();
        churn();
        contend();
        for (int i = 0; i < 7; i++) sink = new AssertionError("planted");
        for (int i = 0; i < 3; i++) System.gc();
    }
}
