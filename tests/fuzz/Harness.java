// The state that a generated program works on, and the loop that runs it until it has been optimized.
import java.lang.foreign.*;
import java.nio.*;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

abstract class Harness {
    static final int ROUNDS = 260, LATE = 240, LENGTH = 160, RAW_BYTES = 8 * LENGTH;
    static final RuntimeException FAILURE = new IllegalStateException();

    static Cell end;  // Of every list. A cell that pointed to itself would always escape.

    interface Marked {}

    static class Cell {
        byte byteField; short shortField; char charField; int intField;
        long longField; float floatField; double doubleField;
        Cell next = end;

        Cell(int seed) {
            intField = seed;
            longField = seed * 0x123456789L;
            doubleField = seed / 4.0;
        }

        int mix(int value) { return intField + value; }

        synchronized Cell add(int value) {
            longField += value;
            return this;
        }

        long digest() {
            return byteField + shortField * 3 + charField * 5 + intField * 7L + longField
                    + Float.hashCode(floatField) + Double.hashCode(doubleField);
        }
    }

    static final class Odd extends Cell implements Marked {
        Odd(int seed) { super(seed); }
        int mix(int value) { return intField ^= value; }
    }

    static class Even extends Cell {
        Even(int seed) { super(-seed); }
        int mix(int value) { return value * 3 - next.intField; }
    }

    byte[] bytes0 = new byte[LENGTH], bytes1 = new byte[LENGTH];
    short[] shorts0 = new short[LENGTH], shorts1 = new short[LENGTH];
    char[] chars0 = new char[LENGTH], chars1 = new char[LENGTH];
    int[] ints0 = new int[LENGTH], ints1 = new int[LENGTH];
    long[] longs0 = new long[LENGTH], longs1 = new long[LENGTH];
    float[] floats0 = new float[LENGTH], floats1 = new float[LENGTH];
    double[] doubles0 = new double[LENGTH], doubles1 = new double[LENGTH];
    // Raw memory, on the heap and off it. Late in a run, each second one overlaps the first.
    static final MemorySegment OFF_HEAP = Arena.global().allocate(RAW_BYTES * 4);
    MemorySegment segment0 = OFF_HEAP.fill((byte) 7).asSlice(0, RAW_BYTES), segment1 = OFF_HEAP.asSlice(2 * RAW_BYTES, RAW_BYTES);
    ByteBuffer buffer0 = ByteBuffer.allocate(RAW_BYTES + 16).order(ByteOrder.nativeOrder());
    ByteBuffer buffer1 = ByteBuffer.allocate(RAW_BYTES).order(ByteOrder.nativeOrder());
    Cell shared = new Cell(1);
    Cell[] cells = {new Cell(2), new Odd(3), new Even(4), shared};
    Long boxed = 0L;
    int round, size = 70, slip = 1;
    private long hash, noise = 1;

    abstract long run(int small, long large);

    final void note(long value) { hash = hash * 1_000_003 + value; }
    final void note(double value) { note(Double.doubleToLongBits(value)); }

    private long noise() {
        noise = noise * 6364136223846793005L + 1442695040888963407L;
        return noise >> (noise >>> 20);
    }

    private void digestAndRefill() {
        for (Object array : new Object[] {bytes0, bytes1, shorts0, shorts1, chars0, chars1, ints0, ints1, longs0, longs1, floats0, floats1, doubles0, doubles1}) {
            note(Arrays.deepHashCode(new Object[] {array}));
        }
        note(Arrays.hashCode(OFF_HEAP.toArray(ValueLayout.JAVA_LONG)));
        note(Arrays.hashCode(buffer0.array()) * 31 + Arrays.hashCode(buffer1.array()));
        for (Cell cell : cells) note(cell.digest() + cell.next.digest());
        for (int i = 0; i < LENGTH; i++) {
            long bits = noise();
            bytes0[i] = (byte) (shorts0[i] = (short) (chars0[i] = (char) (ints0[i] = (int) (longs0[i] = bits))));
            floats0[i] = (float) (doubles0[i] = bits / 16.0);
            if (i % 2 == 0) doubles1[i] = floats1[i] = ints1[i] = bytes1[i] = (byte) bits;
        }
        MemorySegment.copy(longs0, 0, segment0, ValueLayout.JAVA_LONG_UNALIGNED, 0, LENGTH);
        MemorySegment.ofBuffer(buffer0).copyFrom(segment0);
    }

    /** Breaks what the earlier rounds have taught the compiler. */
    private void surprise() {
        slip = (int) (noise() % 200);
        size = (int) (noise() & 63) + round % 2 * 20;
        if (round == LATE + 6) {
            bytes1 = bytes0; shorts1 = shorts0; chars1 = chars0; ints1 = ints0;
            longs1 = longs0; floats1 = floats0; doubles1 = doubles0;
            int distance = (int) (noise() & 15);
            segment1 = OFF_HEAP.asSlice(distance, RAW_BYTES);
            buffer1 = buffer0.slice(distance, RAW_BYTES).order(ByteOrder.nativeOrder());
        }
        if (round == LATE + 9) lockInAnotherThread();
        if (round == ROUNDS - 3) shared.next = null;
    }

    /** Takes away the locks that this thread has reserved. */
    private void lockInAnotherThread() {
        Runnable task = () -> {
            for (Cell cell : cells) {
                if (cell != null) cell.add(1);
            }
        };
        CompletableFuture.runAsync(task, Thread.ofPlatform()::start).join();
    }

    private long runAllRounds() {
        for (round = 0; round < ROUNDS; round++) {
            if (round % 32 == 0) digestAndRefill();
            if (round > LATE) surprise();
            try {
                note(run((int) noise() % 100, noise()));
            } catch (RuntimeException e) {
                note(e.getClass().getName().length());
            }
            if (shared == null) shared = new Cell(5);
            note(shared.digest());
        }
        for (int i = 0; i < cells.length; i++) {
            if (cells[i] == null || cells[i].next == null) cells[i] = new Cell(6);
        }
        digestAndRefill();
        return hash;
    }

    public static void main(String[] seeds) throws ReflectiveOperationException {
        for (String seed : seeds) {
            end = new Cell(0);
            end.next = end;
            Harness program = (Harness) Class.forName("P" + seed).getDeclaredConstructor().newInstance();
            System.out.println(seed + " " + program.runAllRounds());
        }
    }
}
