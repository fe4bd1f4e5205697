// Half-precision conversions, bit moves and unsigned division by constants give the same results in every tier.
// flags: -XX:CompileThresholdScaling=0.1
import java.util.Random;

public class BitsAndHalves {
    /** A processor may change a NaN's payload. */
    static long halves(short half, float value) {
        short packed = Float.floatToFloat16(value);
        return Float.floatToIntBits(Float.float16ToFloat(half)) * 31L + (Float.isNaN(Float.float16ToFloat(packed)) ? 1 : packed);
    }

    static long bits(long value, long mask) {
        return Long.compress(value, mask) * 31 + Long.expand(value, mask) * 37 + Long.reverse(value) * 41
                + Integer.compress((int) value, (int) mask) * 43L + Integer.expand((int) value, (int) mask) * 47L + Integer.reverse((int) value)
                + Long.compress(value, 0x5555555555555555L) * 53 + Integer.expand((int) value, 85) * 59L;
    }

    static long quotients(long wide) {
        int narrow = (int) wide;
        return Long.divideUnsigned(wide, 3) + Long.divideUnsigned(wide, 7) * 5 + Long.remainderUnsigned(wide, 10) * 7
                + Long.divideUnsigned(wide, Long.MAX_VALUE) * 11 + Long.remainderUnsigned(wide, 1_000_000_007) * 13 + Long.divideUnsigned(wide, -3)
                + Integer.divideUnsigned(narrow, 7) * 17L + Integer.remainderUnsigned(narrow, 1000) * 19L
                + Integer.divideUnsigned(narrow, Integer.MAX_VALUE) * 23L + Integer.remainderUnsigned(narrow, -5);
    }

    static int root(float value) { return Float.floatToIntBits((float) Math.sqrt(value)); }

    public static void main(String[] args) {
        Random random = new Random(1);
        long[] sums = new long[4];
        for (int i = 0; i < 1 << 16; i++) {
            long value = i % 3 == 0 ? (-1L >>> i / 3) - i / 192 % 8 : random.nextLong();
            // Near a half, and near a tie between two.
            float near = Float.intBitsToFloat(Float.floatToIntBits(Float.float16ToFloat((short) i)) + 0xfff + i % 3);
            sums[0] = sums[0] * 3 + halves((short) i, near) + halves((short) value, Float.intBitsToFloat((int) value));
            sums[1] = sums[1] * 3 + bits(value, random.nextLong());
            sums[2] = sums[2] * 3 + quotients(value);
            sums[3] = sums[3] * 3 + root(Float.intBitsToFloat((int) value));
        }
        for (long sum : sums) System.out.println(sum);
    }
}
