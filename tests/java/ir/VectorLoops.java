// The loops that run in vectors, and those that must not.
// flags: -XX:CompileThresholdScaling=0.1
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;

public class VectorLoops {
    // ir: store_vector in loops
    static void add(int[] to, int[] a, int[] b) {
        for (int i = 0; i < to.length; i++) to[i] = a[i] + b[i];
    }

    // ir: store_vector
    static void bytes(byte[] to, int key) {
        for (int i = 0; i < to.length; i++) to[i] ^= key;
    }

    // ir: store_vector
    static void scaleAndAdd(double[] to, double[] from, double factor) {
        for (int i = 0; i < to.length; i++) to[i] += factor * from[i];
    }

    // ir: store_vector
    static void convert(double[] to, int[] from) {
        for (int i = 0; i < to.length; i++) to[i] = from[i];
    }

    // ir: store_vector
    static void counter(int[] to) {
        for (int i = 0; i < to.length; i++) to[i] = i;
    }

    // ir: store_vector
    static void downwards(int[] to, int[] from) {
        for (int i = to.length - 1; i >= 0; i--) to[i] = from[i] * 3;
    }

    // ir: store_vector
    static void longCounter(int[] to, long n) {
        for (long i = 0; i < n; i++) to[(int) i] += 5;
    }

    // ir: reduce add
    static int sum(int[] values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    // ir: blend; reduce add
    static int count(int[] values) {
        int count = 0;
        for (int value : values) {
            if ((value & 1) == 0) count++;
        }
        return count;
    }

    // ir: reduce min; reduce max
    static int span(int[] values) {
        int least = Integer.MAX_VALUE, most = Integer.MIN_VALUE;
        for (int value : values) {
            least = Math.min(least, value);
            most = Math.max(most, value);
        }
        return most - least;
    }

    // ir: reduce add
    static int buffer(IntBuffer values) {
        int sum = 0;
        for (int i = 0; i < values.limit(); i++) sum += values.get(i);
        return sum;
    }

    // ir: store_vector
    static void segment(MemorySegment memory, int n) {
        for (int i = 0; i < n; i++) memory.setAtIndex(ValueLayout.JAVA_INT, i, n);
    }

    // ir: store_vector
    static long segmentByOffset(MemorySegment memory, long end) {
        long offset = 0;
        for (; offset < end; offset += 4) {
            memory.set(ValueLayout.JAVA_INT_UNALIGNED, offset, memory.get(ValueLayout.JAVA_INT_UNALIGNED, offset) * 3);
        }
        return offset;
    }

    // ir: reverse_bytes in loops; reduce add
    static int bigEndian(ByteBuffer bytes) {
        int sum = 0;
        for (int i = 0; i < 100; i++) sum += bytes.getInt(4 * i);
        return sum;
    }

    // ir: store_vector
    static void twoStores(MemorySegment memory, int n) {
        for (int i = 0; i < n; i++) {
            memory.setAtIndex(ValueLayout.JAVA_INT, i, n);
            memory.setAtIndex(ValueLayout.JAVA_INT, i + 50, i);
        }
    }

    // ir: no load_vector; no store_vector
    static double floatingSum(double[] values) {
        double sum = 0;
        for (double value : values) sum += value;
        return sum;
    }

    // ir: no load_vector; no store_vector
    static void prefixSum(int[] values) {
        for (int i = 1; i < values.length; i++) values[i] += values[i - 1];
    }

    // ir: no load_vector; no store_vector
    static void references(Object[] to) {
        for (int i = 0; i < to.length; i++) to[i] = null;
    }

    // ir: no load_vector; no store_vector
    static void fewTrips(int[] to, int n) {
        for (int i = 0; i < n; i++) to[i] = n;
    }

    record Amount(int cents) {}

    static int total(int... values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    // Neither a constructor's fence nor the peeled loop is left in the way.
    // ir: store_vector; no new; no new_array
    static void throughObjects(int[] a) {
        for (int i = 0; i < a.length; i++) a[i] = total(new Amount(a[i]).cents(), 2, 3);
    }

    // ir osr: store_vector; no select
    static byte[] adopted(int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) bytes[i] = (byte) (i * 3);
        return bytes;
    }

    public static void main(String[] args) {
        int[] a = new int[100], b = new int[100];
        byte[] bytes = new byte[400];
        double[] doubles = new double[100];
        Object[] objects = new Object[100];
        MemorySegment memory = Arena.global().allocate(400, 4);
        long sum = 0;
        for (int i = 0; i < 90; i++) {
            counter(a);
            throughObjects(a);
            downwards(b, a);
            add(a, a, b);
            longCounter(a, 100);
            bytes(bytes, i);
            convert(doubles, a);
            scaleAndAdd(doubles, doubles, 0.5);
            prefixSum(b);
            references(objects);
            for (int n = 0; n < 4; n++) fewTrips(a, n);
            segment(memory, 100);
            twoStores(memory, 50);
            twoStores(memory, 50);
            twoStores(memory, 50);
            sum += bigEndian(ByteBuffer.wrap(bytes));
            sum += segmentByOffset(memory, 400) + memory.get(ValueLayout.JAVA_INT, 4 * i);
            sum += sum(a) + count(b) + span(b) + buffer(IntBuffer.wrap(b)) + (long) floatingSum(doubles);
        }
        sum += Arrays.hashCode(adopted(100_000));
        System.out.println(sum + " " + Arrays.hashCode(bytes) + " " + memory.get(ValueLayout.JAVA_INT, 396));
    }
}
