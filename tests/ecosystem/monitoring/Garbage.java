import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Random;

/** A load whose figures are known, for the tools that measure it. HEAP is the -Xmx of those that ask. */
public class Garbage {
    static final double MB = 1 << 20;
    static final double ALLOCATED = 2000 * MB, LIVE = 60 * MB, HEAP = 256 * MB;

    static final byte[][] table = new byte[(int) LIVE / 1024][];
    static volatile Object dropped;

    /** A quarter of the arrays replace older ones, so old cycles are needed. It ends with one full collection. */
    static void make() {
        var random = new Random(1);
        for (int i = 0; i < ALLOCATED / 1024; i++) {
            byte[] array = new byte[1008];
            dropped = array;
            if (i % 4 == 0) table[random.nextInt(table.length)] = array;
        }
        System.gc();
    }

    static double pauseSeconds() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(GarbageCollectorMXBean::getCollectionTime).sum() / 1e3;
    }

    static long pauses() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    static void check(String name, Object outcome) { System.out.println(name + "\t" + outcome); }

    static void checkNear(String name, double actual, double expected, double tolerance) {
        System.err.println(name + ": " + actual + ", of " + expected);
        check(name, Math.abs(actual - expected) <= tolerance * expected ? "right" : actual + " in place of " + expected);
    }

    /** Leaves what the beans say, for whoever reads the log. */
    public static void main(String[] args) throws Exception {
        make();
        System.out.println(pauses() + " " + pauseSeconds());
    }
}
