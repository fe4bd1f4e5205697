// A loop with a stride gathers its lanes by shuffles whose controls are worked out in the compiler.
import java.lang.foreign.*;
import java.util.Random;

public class ConstantShuffles {
    // ir with avx2: permute; code lacks vpblendvb
    static long everyFourthInt(MemorySegment values) {
        long sum = 0;
        for (int i = 0; i < 800; i++) sum += values.asSlice(16L * i, 16).get(ValueLayout.JAVA_INT, 8);
        return sum;
    }

    static void everyThirdByte(byte[] from, byte[] to) {
        for (int i = 0; i < from.length / 3; i++) to[i] = (byte) (from[3 * i] + from[3 * i + 2]);
    }

    static void everyOtherShort(short[] from, short[] to) {
        for (int i = 0; i < from.length / 2; i++) to[i] = (short) (from[2 * i] - from[2 * i + 1]);
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        int[] ints = random.ints(3203).toArray();
        byte[] bytes = new byte[403], someBytes = new byte[403];
        short[] shorts = new short[403], someShorts = new short[403];
        random.nextBytes(bytes);
        for (int i = 0; i < shorts.length; i++) shorts[i] = (short) ints[i];
        MemorySegment segment = Arena.global().allocateFrom(ValueLayout.JAVA_INT, ints);
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            sum += everyFourthInt(segment);
            everyThirdByte(bytes, someBytes);
            everyOtherShort(shorts, someShorts);
        }
        System.out.println(sum + " " + java.util.Arrays.hashCode(someBytes) + " " + java.util.Arrays.hashCode(someShorts));
    }
}
