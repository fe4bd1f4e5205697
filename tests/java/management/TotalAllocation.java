// The total that all threads have allocated follows each allocation, and never falls.
import java.lang.management.ManagementFactory;

public class TotalAllocation {
    static final com.sun.management.ThreadMXBean THREADS = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static volatile Object litter;

    public static void main(String[] args) throws Exception {
        int falls = 0, rises = 0;
        long last = THREADS.getTotalThreadAllocatedBytes();
        for (int round = 0; round < 6; round++) {
            long before = THREADS.getTotalThreadAllocatedBytes();
            Thread thread = Thread.ofPlatform().start(() -> litter = new byte[10_000]);
            for (int step = 0; step < 3; step++) {
                if (step == 1) thread.join();
                if (step == 2) System.gc();
                long total = THREADS.getTotalThreadAllocatedBytes();
                if (total < last) falls++;
                last = total;
            }
            if (last >= before + 10_000) rises++;
        }
        System.out.println("falls " + falls + ", rises " + (rises > 0));
    }
}
