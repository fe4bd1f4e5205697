// Loops that get hot under one set of guesses, and then break them.
// flags: -Xbatch -Xmx64m -XX:-OmitStackTraceInFastThrow
import module java.base;

public class Loops {
    static final int WARM = 3000;

    static int untilEqual(int from, int to) {
        int sum = 0;
        for (int i = from; i != to; i++) sum += i;
        return sum;
    }

    static long longCounter(long from, long to) {
        long sum = 0;
        for (long i = from; i < to; i++) sum += i ^ i >>> 3;
        return sum;
    }

    static int segmentSum(MemorySegment segment, long count) {
        int sum = 0;
        try {
            for (long i = 0; i < count; i++) sum += segment.getAtIndex(ValueLayout.JAVA_INT, i);
        } catch (IndexOutOfBoundsException e) {
            return -sum;
        }
        return sum;
    }

    /** Neither the element nor its field may be read before the cast. */
    static int castInside(Object unknown, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            if (unknown instanceof Counter[] counters) sum += counters[0].value + counters.length;
            sum += i;
        }
        return sum;
    }

    static final class Counter { int value = 1; }

    /** The field is carried in a register only if the two are known to be one object. */
    static int carried(Counter read, Counter written, int count) {
        for (int i = 0; i < count; i++) written.value = read.value * 3 + i;
        for (int i = 0; i < count; i++) written.value = written.value * 5 + i;
        return written.value;
    }

    static void shifted(int[] to, int[] from, int distance) {
        for (int i = 20; i < 280; i++) to[i + distance] = from[i] * 3 + i;
        for (int i = 279; i >= 20; i--) to[i + distance] += from[i];
        for (int i = 20; i < 280; i++) to[i] ^= from[100];
    }

    static int dropped(int[] table, int index, int divisor, Object text) {
        int result = 0;
        try {
            try {
                result += table[index];
                result += 100 / divisor;
                result += ((String) text).length();
            } catch (ArithmeticException e) {
                result += 1000;
            } catch (ClassCastException e) {
                result += e.getMessage().isEmpty() ? 0 : 2000;
            }
        } catch (RuntimeException e) {
            result = -result - 1;
        }
        return result;
    }

    static volatile boolean isCollecting = true;

    /** Its arrays are young, so the collections move them while it holds their addresses. */
    static boolean survivesMoving() {
        long[] sums = new long[1024];
        int[] steps = new int[1024];
        Arrays.fill(steps, 3);
        for (int i = 0; i < 300 * 1024; i++) sums[i * 7 & 1023] += steps[i & 1023];
        return Arrays.stream(sums).allMatch(sum -> sum == 900);
    }

    public static void main(String[] args) throws Exception {
        MemorySegment segment = Arena.ofAuto().allocateFrom(ValueLayout.JAVA_INT, IntStream.range(0, 40).toArray());
        Counter[] counters = {new Counter()};
        int[] first = new int[300], second = IntStream.range(0, 300).toArray();
        long sum = 0;
        for (int i = 0; i < WARM; i++) {
            sum += untilEqual(i, i + 30) + longCounter(i, i + 30) + segmentSum(segment, 40);
            sum += castInside(i % 8 == 0 ? "text" : counters, 30) + carried(new Counter(), new Counter(), 30);
            if (i % 4 == 0) shifted(first, second, 0);
        }
        System.out.println("warm: " + sum);
        System.out.println("wrapping: " + untilEqual(Integer.MAX_VALUE - 5, Integer.MIN_VALUE + 5));
        System.out.println("beyond an int: " + longCounter(Integer.MAX_VALUE - 5, Integer.MAX_VALUE + 5L) + " " + longCounter(1L << 40, 3));
        System.out.println("beyond the segment: " + segmentSum(segment, 41) + " " + segmentSum(segment, 0));
        System.out.println("other classes: " + castInside(new Object(), 30) + " " + castInside(null, 30) + " " + castInside(new byte[0], 30));
        System.out.println("aliased fields: " + carried(counters[0], counters[0], 30));
        for (int distance : new int[] {-17, -1, 0, 1, 3, 15, 16, 20}) {
            shifted(second, second, distance);
            System.out.println("overlap " + distance + ": " + Arrays.hashCode(second));
        }

        Object[] texts = {"four", "four", "four", 5, null};
        sum = 0;
        for (int i = 0; i < 5 * WARM; i++) sum = sum * 3 + dropped(i % 11 == 0 ? null : first, i % 313, i % 7, texts[i % 5]);
        System.out.println("dropped exceptions: " + sum);

        Thread collector = Thread.ofPlatform().start(() -> {
            for (int i = 0; i < 10; i++) {
                LockSupport.parkNanos(2_000_000);
                System.gc();
            }
            isCollecting = false;
        });
        boolean isIntact = true;
        while (isCollecting) isIntact &= survivesMoving();
        collector.join();
        System.out.println("moved arrays intact: " + isIntact);
    }
}
