// What tests/commands/test_collector.py runs.
import java.lang.management.*;
import java.util.*;

public class Collecting {
    static volatile Object garbage;

    static long committedMegabytes() { return Runtime.getRuntime().totalMemory() >> 20; }

    /** Keeps one array in a hundred, so that every region has survivors. */
    static List<byte[]> burst(Runnable whileAllLive) {
        List<byte[]> all = new ArrayList<>(), kept = new ArrayList<>();
        for (int i = 0; i < 200_000; i++) all.add(new byte[1000]);
        for (int i = 0; i < all.size(); i += 100) kept.add(all.get(i));
        whileAllLive.run();
        java.lang.ref.Reference.reachabilityFence(all);
        return kept;
    }

    record Cell(int id, int[] contents) {}

    /** Nothing touches the ballast, so it takes addresses but no memory. */
    static int churnAboveBallast() {
        List<byte[]> ballast = new ArrayList<>();
        garbage = ballast;
        for (long i = 1; i < Runtime.getRuntime().maxMemory() >> 30; i++) ballast.add(new byte[1 << 30]);
        Cell[] cells = new Cell[100_000];
        int damaged = 0;
        for (int step = 0; step < 3_000_000; step++) {
            int id = (int) (step * 7919L % cells.length);
            if (cells[id] != null && (cells[id].id() != id || cells[id].contents()[0] != id)) damaged++;
            cells[id] = new Cell(id, new int[] {id, step});
        }
        System.gc();
        return damaged + (cells[99_999].contents()[0] == 99_999 ? 0 : 1);
    }

    static void printCounts() {
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans())
            System.out.println(bean.getName() + "=" + bean.getCollectionCount());
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "idle" -> {
                // Waiting for a whole cycle leaves none under way that could find the garbage.
                garbage = burst(System::gc);
                System.out.println("grew " + (committedMegabytes() > 190));
                for (int i = 0; i < 600 && committedMegabytes() > 30; i++) Thread.sleep(100);
                System.out.println("shrank " + (committedMegabytes() <= 30));
            }
            case "explicit" -> {
                java.lang.ref.Reference<Object> reference = new java.lang.ref.WeakReference<>(garbage = burst(() -> {}));
                garbage = null;
                System.gc();
                System.out.println("cleared " + reference.refersTo(null));
            }
            case "high" -> System.out.println("damaged " + churnAboveBallast());
            default -> throw new IllegalArgumentException(args[0]);
        }
        printCounts();
    }
}
