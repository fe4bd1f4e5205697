// Buffers, memory segments, data streams, and making and copying arrays.
package bench;

import module java.base;
import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
public class Memory {
    static final int COUNT = 4096;

    final ByteBuffer heap = ByteBuffer.wrap(Data.bytes(4 * COUNT));
    final ByteBuffer direct = ByteBuffer.allocateDirect(4 * COUNT).order(ByteOrder.nativeOrder()).put(Data.bytes(4 * COUNT));
    final MemorySegment source = Arena.ofAuto().allocateFrom(ValueLayout.JAVA_INT, Data.ints(COUNT, 1000));
    final MemorySegment target = Arena.ofAuto().allocate(ValueLayout.JAVA_INT, COUNT);
    final byte[] bytes = Data.bytes(COUNT);
    final int[] lengths = Data.ints(1000, 24);
    final int[] unpredictableLengths = Data.ints(50_000, 24);
    final Object[] sink = new Object[16];

    @Benchmark
    public long heapBuffer() {
        long total = 0;
        for (heap.clear(); heap.remaining() >= 15; ) total += heap.get() + heap.getShort() + heap.getInt() + heap.getLong();
        return total;
    }

    @Benchmark
    public int directBuffer() {
        int total = 0;
        for (int i = 0; i < COUNT; i++) total += direct.getInt(4 * i);
        return total;
    }

    @Benchmark
    public int segmentSum() {
        int total = 0;
        for (long i = 0; i < COUNT; i++) total += source.getAtIndex(ValueLayout.JAVA_INT, i);
        return total;
    }

    @Benchmark
    public int segmentMap() {
        for (int i = 0; i < COUNT; i++) target.setAtIndex(ValueLayout.JAVA_INT, i, source.getAtIndex(ValueLayout.JAVA_INT, i) * 3 + 1);
        return target.getAtIndex(ValueLayout.JAVA_INT, 99);
    }

    @Benchmark
    public long dataStreams() throws IOException {
        var buffer = new ByteArrayOutputStream();
        var out = new DataOutputStream(buffer);
        for (int length : lengths) {
            out.writeByte(length);
            out.writeLong(length * 77L);
        }
        var in = new DataInputStream(new ByteArrayInputStream(buffer.toByteArray()));
        long total = 0;
        while (in.available() > 0) total += in.readByte() + in.readLong();
        return total;
    }

    @Benchmark
    public int shortCopies() {
        byte[] copy = new byte[64];
        for (int i = 0; i < unpredictableLengths.length; i++) System.arraycopy(bytes, i & 1023, copy, i & 31, unpredictableLengths[i]);
        return Arrays.hashCode(copy);
    }

    @Benchmark
    public int fillAndCopyOf() {
        int total = 0;
        for (int length : lengths) {
            int[] row = new int[length + 1];
            Arrays.fill(row, length);
            sink[length & 15] = Arrays.copyOf(row, 2 * length);
            total += row[length];
        }
        return total;
    }

    @Benchmark
    public int multiDimensionalArrays() {
        int total = 0;
        for (int i = 0; i < 200; i++) {
            int[][] table = new int[lengths[i] + 1][lengths[i + 1]];
            sink[i & 15] = new double[3][3];
            total += table[0].length;
        }
        return total;
    }
}
