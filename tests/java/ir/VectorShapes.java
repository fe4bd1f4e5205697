// Each shape of loop that runs in vectors, at the lengths where batches end, with extreme values and overlapping arrays.
// flags: -Xbatch -XX:CompileThresholdScaling=0.1
import java.util.*;
import java.lang.reflect.Method;

public class VectorShapes {
    static final int TRIPS = 800, SIZE = 4 * TRIPS + 80;
    static final int[] LENGTHS = {0, 1, 3, 4, 5, 15, 16, 17, 31, 33, 63, 64, 65, 79, 127, 129, 255, 256, 321};

    static byte[] ba, bb, bc;
    static short[] sa, sb, sc;
    static char[] ca, cc;
    static int[] ia, ib, ic;
    static long[] la, lb, lc;
    static float[] fa, fb, fc;
    static double[] da, db, dc;
    static final int[] TABLE = new Random(2).ints(256).toArray();

    // --- Narrow arithmetic

    // ir: store_vector
    static Object addBytes(int n) { for (int i = 0; i < n; i++) bc[i] = (byte) (ba[i] - bb[i] ^ 5); return bc; }
    // ir: store_vector
    static Object multiplyBytes(int n) { for (int i = 0; i < n; i++) bc[i] = (byte) (ba[i] * bb[i] + i); return bc; }
    // ir: store_vector
    static Object shiftBytes(int n) { for (int i = 0; i < n; i++) bc[i] = (byte) ((ba[i] >> 2) + (bb[i] >>> 3) + ((ba[i] & 255) >> 7) + (bb[i] << 9)); return bc; }
    // ir: store_vector
    static Object averageBytes(int n) { for (int i = 0; i < n; i++) bc[i] = (byte) ((ba[i] & 255) + (bb[i] & 255) + 1 >> 1); return bc; }
    // ir: store_vector; unsigned_max
    static Object brightest(int n) { for (int i = 0; i < n; i++) bc[i] = (byte) Math.max(ba[i] & 255, bb[i] & 255); return bc; }
    // ir: store_vector
    static Object clampShorts(int n) { for (int i = 0; i < n; i++) sc[i] = (short) Math.min(Math.max(sa[i] + sb[i], -32768), 32767); return sc; }
    // ir: store_vector; abs
    static Object absShorts(int n) { for (int i = 0; i < n; i++) sc[i] = (short) (Math.abs(sa[i]) + Math.abs(ba[i])); return sc; }
    // ir: store_vector
    static Object upperCase(int n) { for (int i = 0; i < n; i++) { char c = ca[i]; cc[i] = c >= 'a' && c <= 0x9000 ? (char) (c - 32) : c; } return cc; }
    // ir: store_vector
    static Object mixedWidths(int n) { for (int i = 0; i < n; i++) lc[i] = ba[i] + (long) ca[i] * sa[i] + (ia[i] & 0xffffffffL) + (byte) ib[i] + (char) la[i]; return lc; }

    // --- Bits and division

    // ir: store_vector
    static Object rotations(int n) { for (int i = 0; i < n; i++) ic[i] = Integer.rotateLeft(ia[i], 7) ^ ib[i] >> n; return ic; }
    // ir with avx2: store_vector
    static Object variableShifts(int n) { for (int i = 0; i < n; i++) ic[i] = (ia[i] >>> ib[i]) + (ia[i] << ba[i]); return ic; }
    // ir with avx2: store_vector
    static Object counts(int n) { for (int i = 0; i < n; i++) ic[i] = Integer.bitCount(ia[i]) + (Integer.bitCount(ba[i] & 255) << 8) + (Integer.bitCount(sa[i]) << 16); return ic; }
    // ir with avx512cd: store_vector
    static Object zeros(int n) { for (int i = 0; i < n; i++) ic[i] = Integer.numberOfLeadingZeros(ia[i]) + (Long.numberOfTrailingZeros(la[i]) << 8); return ic; }
    // ir with avx2: store_vector
    static Object reversals(int n) { for (int i = 0; i < n; i++) lc[i] = Long.reverseBytes(la[i]) + Integer.reverse(ia[i]); return lc; }
    // ir: store_vector; mul_high
    static Object quotients(int n) { for (int i = 0; i < n; i++) ic[i] = ia[i] / 7 + ib[i] % 1000 + ia[i] / 16 + ib[i] % 2 + ia[i] / Integer.MAX_VALUE; return ic; }
    // ir: store_vector
    static Object shortQuotients(int n) { for (int i = 0; i < n; i++) sc[i] = (short) (sa[i] / 3 + ba[i] % 10 + ca[i] / 255); return sc; }

    // --- Floating point

    // ir: store_vector; sqrt
    static Object roots(int n) { for (int i = 0; i < n; i++) fc[i] = (float) Math.sqrt(fa[i]) / fb[i]; return fc; }
    // ir: store_vector
    static Object polynomial(int n) { for (int i = 0; i < n; i++) { double x = da[i]; dc[i] = (((((((x * 0.1 + 0.2) * x + 0.3) * x + 0.4) * x + 0.5) * x + 0.6) * x + 0.7) * x + 0.8) * x - db[i]; } return dc; }
    // ir: store_vector
    static Object truncations(int n) { for (int i = 0; i < n; i++) sc[i] = (short) ((short) fa[i] + ((int) fb[i] >> 16) + Math.round(fa[i])); return sc; }
    // ir with avx512dq: store_vector
    static Object longConversions(int n) { for (int i = 0; i < n; i++) lc[i] = (long) da[i] ^ Math.round(la[i] * 0x1p-20) ^ (int) db[i]; return lc; }
    // ir with f16c or asimd: store_vector; half_to_float; float_to_half
    static Object halves(int n) { for (int i = 0; i < n; i++) sc[i] = Float.floatToFloat16(Float.float16ToFloat((short) (sa[i] & 0xbfff)) * ia[i]); return sc; }
    // ir: store_vector; blend
    static Object signs(int n) { for (int i = 0; i < n; i++) fc[i] = Math.signum(fa[i]) + (fb[i] > 0 ? fb[i] : -1) + (!(fa[i] <= fb[i]) ? 2 : 4); return fc; }

    // --- Conditions

    // ir with avx2: store_vector; compare_lanes
    static Object conditionalStore(int n) { for (int i = 0; i < n; i++) if (ia[i] > 0) ic[i] = ib[i]; return ic; }
    // Only AVX-512 loads shorts under a mask.
    // ir with avx512_vbmi2: store_vector
    static Object nestedConditions(int n) {
        for (int i = 0; i < n; i++) {
            if (ba[i] < 0 || fa[i] > 1) ic[i] = sa[i] > 9 ? i : 3;
            else if ((ia[i] & 1) == 0) ic[i]++;
        }
        return ic;
    }
    // ir: compare_lanes; mask_to_bits
    static Object search(int n) { int key = ib[n * 7 / 8 + 1]; for (int i = 0; i < n; i++) if (ib[i] == key) return i; return -1; }
    // ir: store_vector; mask_to_bits
    static Object copyUntil(int n) { int key = n < TRIPS ? ia[n * 7 / 8] : 12345; for (int i = 0; i < n; i++) { ic[i] += ib[i]; if (ia[i] == key) break; } return ic; }
    static Object lookUp(int n) { for (int i = 0; i < n; i++) { int x = TABLE[ba[i] & 255]; ic[i] = Integer.rotateLeft(x * 31 + ia[i], 5) * ib[i] ^ x >>> 3; } return ic; }

    // --- Strides

    // ir with avx2: store_vector; no permute
    static Object unrolledInSource(int n) { for (int i = 0; i < 4 * n; i += 4) { fc[i] += fa[i]; fc[i + 1] += fa[i + 1]; fc[i + 2] += fa[i + 2]; fc[i + 3] += fa[i + 3]; } return fc; }
    // ir: multiply_add_pairs; no permute
    static Object dotPairs(int n) { int sum = 0; for (int i = 0; i < n; i++) sum += sa[2 * i] * sb[2 * i] + sa[2 * i + 1] * sb[2 * i + 1]; return sum; }
    // ir with avx512vl: store_vector; permute
    static Object complexProduct(int n) {
        for (int i = 0; i < 2 * n; i += 2) {
            float re = fa[i] * fb[i] - fa[i + 1] * fb[i + 1], im = fa[i] * fb[i + 1] + fa[i + 1] * fb[i];
            fc[i + 1] = im;
            fc[i] = re;
        }
        return fc;
    }
    // ir with avx512vbmi: store_vector; permute
    static Object grey(int n) { for (int i = 0; i < n; i++) bc[i] = (byte) ((ba[3 * i] & 255) + 2 * (ba[3 * i + 1] & 255) + (ba[3 * i + 2] & 255) >> 2); return bc; }
    // ir with avx512vl: store_vector; permute
    static Object everyOther(int n) { for (int i = 0; i < n; i++) ic[i] = ia[SIZE - 1 - 2 * i] + ib[4 * i + 1]; return ic; }
    // ir with avx2: store_vector; permute
    static Object reversed(int n) { for (int i = 0; i < n; i++) ic[i] = ia[n - i] * i; return ic; }
    // ir: store_vector; no permute
    static Object downwards(int n) { for (int i = n - 1, j = 3; i >= 0; i--, j += n) ic[i + 1] = ia[i] + j; return ic; }
    // ir: store_vector
    static Object wordsByBytes(int n) { for (int i = 0; i < n; i++) { int w = ia[i]; bc[4 * i] = (byte) (w >> 24); bc[4 * i + 1] = (byte) (w >> 16); bc[4 * i + 2] = (byte) (w >> 8); bc[4 * i + 3] = (byte) w; } return bc; }

    // --- Dependences

    // ir: store_vector
    static Object shifted(int n) { for (int i = 0, distance = n % 23; i < n; i++) ic[i + distance] = ia[i + 4] * 3 + ib[i]; return ic; }
    // ir: store_vector
    static Object fixedElement(int n) { for (int i = 0; i < n; i++) ic[i] += ia[70]; return ic; }
    // ir: store_vector
    static Object twoStores(int n) { for (int i = 0; i < n; i++) { ic[i] = ia[i] + 1; ic[i + (n & 31)] ^= ib[i]; } return ic; }

    // --- Reductions

    // ir: sum_of_differences
    static Object sumBytes(int n) { int sum = 7; for (int i = 0; i < n; i++) sum += ba[i] & 255; return sum; }
    // ir: sum_of_differences
    static Object distance(int n) { int sum = 0; for (int i = 0; i < n; i++) sum -= Math.abs((ba[i] & 255) - (bb[i] & 255)); return sum; }
    // ir: multiply_add_pairs
    static Object dotBytes(int n) { int sum = 0; for (int i = 0; i < n; i++) sum = sum + (ba[i] + 1) * bb[i] - sa[i]; return sum; }
    // ir with avx2: reduce
    static Object hamming(int n) { int sum = 0; for (int i = 0; i < n; i++) sum += Long.bitCount(~la[i] ^ lb[i]); return sum; }
    // ir: reduce; store_vector
    static Object statistics(int n) {
        long sum = 0;
        int least = Integer.MAX_VALUE, most = Integer.MIN_VALUE, all = -1, product = 1;
        for (int i = 0; i < n; i++) {
            int x = ia[i];
            ic[i] = -x;
            sum += x;
            least = Math.min(least, x);
            if (x > most) most = x;
            all &= x | 0x7ffffff0;
            product *= x | 1;
        }
        return List.of(sum, least, most, all, product, digest(ic, n));
    }
    // It takes eight lanes of longs to pay.
    // ir with avx512_vbmi2: reduce; blend
    static Object conditionalSum(int n) { long sum = 0; for (int i = 0; i < n; i++) if (ba[i] > 100) sum += sa[0] + i; else if (ba[i] < -120) sum--; return sum; }
    // ir: reduce
    static Object floatExtremes(int n) { float least = 1e9f; double most = -0.0; for (int i = 0; i < n; i++) { least = Math.min(least, fa[i]); most = Math.max(most, -Math.abs(ia[i] * 0.5)); } return least + " " + most; }

    // --- Loops that must stay as they are

    // ir: no load_vector
    static Object runningSum(int n) { int sum = 0; for (int i = 0; i < n; i++) ic[i] = sum += ia[i]; return ic; }
    // ir: no load_vector
    static Object indexOfLargest(int n) { int most = 0, at = -1; for (int i = 0; i < n; i++) if (ia[i] >= most) { most = ia[i]; at = i; } return at; }
    // ir: no load_vector
    static Object twoOperators(int n) { int hash = 0; for (int i = 0; i < n; i++) hash = (hash + ia[i]) ^ ib[i]; return hash; }
    // ir: no load_vector
    static Object histogram(int n) { for (int i = 0; i < n; i++) ic[ba[i] & 63]++; return ic; }
    // ir: no load_vector
    static Object nearDependence(int n) { for (int i = 0; i < n; i++) ic[2 * i + 2] = ic[2 * i + 3] = ic[2 * i + 1] + 1; return ic; }

    static int digest(Object result, int n) {
        int length = Math.min(SIZE, 4 * n + 80);
        return switch (result) {
            case byte[] array -> Arrays.hashCode(Arrays.copyOf(array, length));
            case short[] array -> Arrays.hashCode(Arrays.copyOf(array, length));
            case char[] array -> Arrays.hashCode(Arrays.copyOf(array, length));
            case int[] array -> Arrays.hashCode(Arrays.copyOf(array, length));
            case long[] array -> Arrays.hashCode(Arrays.copyOf(array, n + 80));
            case float[] array -> Arrays.hashCode(Arrays.copyOf(array, length));
            case double[] array -> Arrays.hashCode(Arrays.copyOf(array, n + 80));
            default -> result.hashCode();
        };
    }

    static void makeInputs() {
        Random random = new Random(1);
        long[] integers = {0, 1, -1, 127, -128, 255, 32767, -32768, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE};
        double[] reals = {0.0, -0.0, 0.5, -0.5, 2.5, 3e9, -3e9, 1e19, Double.POSITIVE_INFINITY, Double.MIN_VALUE, Double.NaN};
        ba = new byte[SIZE]; bb = new byte[SIZE]; sa = new short[SIZE]; sb = new short[SIZE]; ca = new char[SIZE];
        ia = new int[SIZE]; ib = new int[SIZE]; la = new long[SIZE]; lb = new long[SIZE];
        fa = new float[SIZE]; fb = new float[SIZE]; da = new double[SIZE]; db = new double[SIZE];
        for (int i = 0; i < SIZE; i++) {
            la[i] = i % 5 == 4 ? integers[random.nextInt(integers.length)] : random.nextLong() >> random.nextInt(48);
            lb[i] = i % 3 == 0 ? integers[random.nextInt(integers.length)] : random.nextLong();
            ba[i] = (byte) (sa[i] = (short) (ca[i] = (char) (ia[i] = (int) la[i])));
            bb[i] = (byte) (sb[i] = (short) (ib[i] = (int) lb[i]));
            fa[i] = (float) (da[i] = i % 7 == 6 ? reals[random.nextInt(reals.length)] : random.nextGaussian() * 9);
            fb[i] = (float) (db[i] = i % 4 == 0 ? reals[random.nextInt(reals.length)] : random.nextGaussian() * 1e6);
        }
    }

    /** Fresh arrays also lie at other distances from a cache line. */
    static void makeOutputs() {
        bc = bb.clone(); sc = sb.clone(); cc = ca.clone(); ic = ib.clone(); lc = lb.clone(); fc = fb.clone(); dc = db.clone();
    }

    static int runOverlapping(Method loop, int n) throws ReflectiveOperationException {
        byte[] bytes = ba;
        short[] shorts = sa;
        int[] ints = ia;
        float[] floats = fa;
        bc = ba = ba.clone(); sc = sa = sa.clone(); ic = ia = ia.clone(); fc = fa = fa.clone();
        int hash = digest(loop.invoke(null, n), n);
        ba = bytes; sa = shorts; ia = ints; fa = floats;
        return hash;
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        makeInputs();
        Method[] methods = VectorShapes.class.getDeclaredMethods();
        Arrays.sort(methods, Comparator.comparing(Method::getName));
        for (Method loop : methods) {
            if (loop.getReturnType() != Object.class) continue;
            makeOutputs();
            for (int i = 0; i < 230; i++) loop.invoke(null, TRIPS);
            int hash = digest(loop.invoke(null, TRIPS), TRIPS);
            for (int n : LENGTHS) {
                makeOutputs();
                hash = hash * 31 + digest(loop.invoke(null, n), n);
            }
            for (int n : new int[] {69, 96, 143}) hash = hash * 31 + runOverlapping(loop, n);
            System.out.println(loop.getName() + " " + hash);
        }
    }
}
