// What tests/commands/test_collector.py runs.
import java.lang.management.*;
import java.util.*;

public class Collecting {
    static volatile Object garbage;

    static long committedMegabytes() { return Runtime.getRuntime().totalMemory() >> 20; }

    /** Keeps one array in a hundred, so that every region has survivors. */
    static List<byte[]> burst() {
        List<byte[]> all = new ArrayList<>(), kept = new ArrayList<>();
        for (int i = 0; i < 200_000; i++) all.add(new byte[1000]);
        for (int i = 0; i < all.size(); i += 100) kept.add(all.get(i));
        return kept;
    }

    static void printCounts() {
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans())
            System.out.println(bean.getName() + "=" + bean.getCollectionCount());
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "idle" -> {
                garbage = burst();
                System.out.println("grew " + (committedMegabytes() > 190));
                for (int i = 0; i < 600 && committedMegabytes() > 30; i++) Thread.sleep(100);
                System.out.println("shrank " + (committedMegabytes() <= 30));
            }
            case "explicit" -> {
                java.lang.ref.Reference<Object> reference = new java.lang.ref.WeakReference<>(garbage = burst());
                garbage = null;
                System.gc();
                System.out.println("cleared " + reference.refersTo(null));
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
        printCounts();
    }
}
