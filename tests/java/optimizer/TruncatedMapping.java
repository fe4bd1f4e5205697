// A vector loop over a mapped file that has lost its end reports the fault, and has by then changed
// each element before it exactly once.
// flags: -Xbatch
import static java.lang.foreign.ValueLayout.JAVA_INT;

import module java.base;

public class TruncatedMapping {
    static final int COUNT = 4096, KEPT = 2048;

    static void increment(MemorySegment ints, int count) {
        for (int i = 3; i < count; i++) ints.setAtIndex(JAVA_INT, i, ints.getAtIndex(JAVA_INT, i) + 1);
    }

    static int sum(MemorySegment ints, int count) {
        int sum = 0;
        for (int i = 3; i < count; i++) sum += ints.getAtIndex(JAVA_INT, i);
        return sum;
    }

    static int incrementAndSum(MemorySegment ints, int count) {
        int sum = 0;
        for (int i = 3; i < count; i++) {
            int value = ints.getAtIndex(JAVA_INT, i);
            ints.setAtIndex(JAVA_INT, i, value + 1);
            sum += value;
        }
        return sum;
    }

    static void fillBoth(MemorySegment ints, int second, int count) {
        for (int i = 0; i < count; i++) {
            ints.setAtIndex(JAVA_INT, i, count);
            ints.setAtIndex(JAVA_INT, second + i, i);
        }
    }

    static void expectFault(String name, Runnable action) throws InterruptedException {
        try {
            action.run();
            Thread.sleep(1);  // The error may come later than the access.
            System.out.println(name + " met no fault");
        } catch (InternalError expected) {
            System.out.println(name + " failed");
        }
    }

    public static void main(String[] args) throws Exception {
        try (var file = FileChannel.open(Path.of("ints"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            MemorySegment ints = file.map(FileChannel.MapMode.READ_WRITE, 0, 4 * COUNT, Arena.global());
            int total = 0;
            for (int round = 0; round < 150; round++) {
                increment(ints, 300);
                total += sum(ints, 300) + incrementAndSum(ints, 300);
                fillBoth(ints, 1000, 300);
            }
            file.truncate(4 * KEPT);
            expectFault("increment", () -> increment(ints, KEPT + 40));
            expectFault("incrementAndSum", () -> incrementAndSum(ints, KEPT + 40));
            expectFault("fillBoth", () -> fillBoth(ints, KEPT - 301, 302));
            expectFault("sum", () -> sum(ints, KEPT + 40));
            System.out.println(total + " " + sum(ints, KEPT) + " " + ints.getAtIndex(JAVA_INT, KEPT - 1));
        }
    }
}
