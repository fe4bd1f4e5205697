// The library methods that intrinsics replace, at every length and offset around a vector's, cold and hot.
// Under -Xint the Java methods themselves run, so equal output in all modes compares each with its intrinsic.
import module java.base;
import static java.nio.charset.StandardCharsets.*;

public class Intrinsics {
    static final Random RANDOM = new Random(1);
    static final String[] ALPHABETS = {"ab", "ab\u00e9", "ab\u0161", "a\u6161\u0100\u00ff"};
    static long sum;

    static void add(long value) { sum = sum * 1_000_003 + value; }

    static void add(byte[] bytes) {
        for (byte each : bytes) add(each);
    }

    static void add(char[] chars) {
        for (char each : chars) add(each);
    }

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    /** Mostly the alphabet's first letter, so that comparisons and searches get far. */
    static String text(int length) {
        String alphabet = ALPHABETS[RANDOM.nextInt(ALPHABETS.length)];
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) chars[i] = alphabet.charAt(RANDOM.nextInt(12) == 0 ? RANDOM.nextInt(alphabet.length()) : 0);
        return new String(chars);
    }

    static void search(int length) {
        String text = text(length), other = text(RANDOM.nextBoolean() ? length : RANDOM.nextInt(length + 1));
        String word = text(RANDOM.nextInt(20)), part = text.substring(RANDOM.nextInt(length + 1));
        int from = RANDOM.nextInt(length + 3) - 1;
        add(text.equals(other) ? 1 : 0);
        add(text.equals(new String(text.toCharArray())) ? 1 : 0);
        add(text.compareTo(other));
        add(text.hashCode());
        for (char letter : "b\u00e9\u0161\u6161".toCharArray()) add(text.indexOf(letter, from));
        add(text.indexOf(word));
        add(text.indexOf(word, from));
        add(text.indexOf(part));
        add(new StringBuilder(text).indexOf(part, from));
    }

    static void coding(int length) {
        String text = text(length);
        for (Charset charset : List.of(UTF_8, ISO_8859_1, US_ASCII)) {
            add(text.getBytes(charset));
            add(new String(text.getBytes(charset), charset).toCharArray());
            add(charset.encode(CharBuffer.wrap(text.toCharArray())).array());
        }
        add(new StringBuilder("\u0161").append(text).substring(1).toCharArray());
        add(new String((text + "\u0161").repeat(4).toCharArray()).hashCode());
        add(Base64.getEncoder().encode(bytes(length)));
        add(Base64.getUrlEncoder().encode(bytes(length)));
        decode(Base64.getDecoder(), Base64.getEncoder().encode(bytes(length)));
        decode(Base64.getUrlDecoder(), Base64.getUrlEncoder().withoutPadding().encode(bytes(length)));
        decode(Base64.getMimeDecoder(), Base64.getMimeEncoder().encode(bytes(3 * length)));
    }

    static void decode(Base64.Decoder decoder, byte[] digits) {
        if (digits.length > 0 && RANDOM.nextBoolean()) digits[RANDOM.nextInt(digits.length)] = (byte) RANDOM.nextInt();
        byte[] roomy = new byte[digits.length + 4];
        try {
            add(decoder.decode(digits, roomy));
            add(decoder.decode(digits));
        } catch (IllegalArgumentException e) {
            add(e.getMessage().hashCode());
        }
        add(roomy);
    }

    static void sorts(int length) {
        int size = length % 10 == 9 ? 90 * length : RANDOM.nextInt(1 + 8 * length), from = RANDOM.nextInt(size / 8 + 1);
        int spread = RANDOM.nextInt(4) == 0 ? 62 : RANDOM.nextInt(64);
        long[] longs = RANDOM.longs(size).map(n -> n % 50 == 0 ? Long.MAX_VALUE : n >> spread).toArray();
        int[] ints = Arrays.stream(longs).mapToInt(n -> n == Long.MAX_VALUE ? Integer.MAX_VALUE : (int) n).toArray();
        double[] special = {-0.0, 0, Double.NaN, 1 / 0.0, -1 / 0.0};
        double[] doubles = Arrays.stream(longs).mapToDouble(n -> n % 9 == 1 ? special[RANDOM.nextInt(5)] : n).toArray();
        float[] floats = new float[size];
        for (int i = 0; i < size; i++) floats[i] = (float) doubles[i];
        Arrays.sort(ints, from, size - from);
        Arrays.parallelSort(longs);
        Arrays.sort(floats);
        Arrays.sort(doubles, from, size);
        add(Arrays.hashCode(ints) + 3L * Arrays.hashCode(longs) + 5L * Arrays.hashCode(floats) + 7L * Arrays.hashCode(doubles));
    }

    // The intrinsic declines this many, and then takes the parts that the library makes of them.
    static void longSort() {
        int[] ints = new int[(1 << 20) + 1];
        for (int i = 0; i < ints.length; i++) ints[i] = i * 0x9E3779B1 >> 28;
        Arrays.sort(ints);
        System.out.println("long sort: " + Arrays.hashCode(ints));
    }

    static void arrays(int length) {
        byte[] bytes = bytes(4 * length), copy = bytes.clone();
        // A stored hash lies in an array's padding.
        System.identityHashCode(copy);
        if (length > 0 && RANDOM.nextBoolean()) copy[RANDOM.nextInt(copy.length)] ^= 0x80;
        int[] ints = new int[length], otherInts = new int[length];
        ByteBuffer.wrap(bytes).asIntBuffer().get(ints);
        ByteBuffer.wrap(copy).asIntBuffer().get(otherInts);
        short[] shorts = new short[length];
        ByteBuffer.wrap(bytes).asShortBuffer().get(shorts);
        char[] chars = text(length).toCharArray();
        add(Arrays.equals(bytes, copy) ? 1 : 0);
        add(Arrays.equals(chars, text(length).toCharArray()) ? 1 : 0);
        add(Arrays.equals(bytes, null) ? 1 : 0);
        add(Arrays.mismatch(bytes, length, 4 * length, copy, length, 4 * length));
        add(Arrays.mismatch(ints, otherInts));
        add(Arrays.hashCode(bytes) + Arrays.hashCode(ints) + Arrays.hashCode(shorts) + Arrays.hashCode(chars));
    }

    static void checksums(int length) {
        byte[] bytes = bytes(length == 69 ? 9000 : 3 * length + 2);
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            checksum.update(bytes, 1, length);
            checksum.update(length);
            checksum.update(bytes);
            checksum.update(DIRECT.clear().put(bytes).flip());
            add(checksum.getValue());
        }
    }

    static void numbers(int length) {
        long bits = RANDOM.nextLong() >> length, mask = RANDOM.nextLong();
        add(Long.compress(bits, mask) + Long.expand(bits, mask));
        add(Integer.compress((int) bits, (int) mask) + Integer.expand((int) bits, (int) mask));
        double[] edges = {0.5, -0.5, 0.49999999999999994, -0.5000000000000001, 0.49999997f, -1e-20, 0x1p52 + 1, 0x1p23 + 1, 1e30, -1e30, Double.NaN, 0, -0.0, bits / 2.0};
        double x = edges[length % edges.length], y = edges[RANDOM.nextInt(edges.length)];
        add(Math.round(x) + Math.round((float) y));
        double any = Double.longBitsToDouble(mask), near = Math.scalb(Double.longBitsToDouble(mask ^ bits >>> 12), 3 - length);
        add(Double.hashCode(x % y) + Double.hashCode(any % near) + Double.hashCode(any % y) + Double.hashCode(x % any) + Float.hashCode(mask % (float) x));
        add(Double.hashCode(Math.min(x, y)) * 3 + Float.hashCode(Math.max((float) x, (float) y)));
        try {
            add(Math.multiplyExact(bits >> 30, length == 0 && sum % 16 == 0 ? mask : mask >> 36));
        } catch (ArithmeticException e) {
            add(1);
        }
    }

    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(9000);

    static void bigIntegers(int length) {
        BigInteger first = new BigInteger(1, bytes(3 * length)), ones = BigInteger.ONE.shiftLeft(32 * length).subtract(BigInteger.ONE);
        BigInteger modulus = new BigInteger(1, bytes(length + 1)).setBit(0);
        add(first.multiply(ones).toByteArray());
        add(first.multiply(first).toByteArray());
        add(ones.multiply(ones).toByteArray());
        for (BigInteger divisor : new BigInteger[] {modulus, ones.setBit(0), ones.shiftLeft(32).setBit(0)}) {
            for (BigInteger part : first.multiply(ones).add(first).divideAndRemainder(divisor)) add(part.toByteArray());
        }
        add(first.modPow(BigInteger.valueOf(length), modulus).toByteArray());
        if (length > 0) add(first.modPow(BigInteger.valueOf(5), ones.shiftRight(24 * length)).toByteArray());
    }

    static void digests(int length) throws GeneralSecurityException {
        for (String name : List.of("MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512")) {
            MessageDigest digest = MessageDigest.getInstance(name);
            digest.update(bytes(4 * length + 1), 1, 4 * length);
            add(digest.digest());
        }
    }

    static void ciphers(int length) throws GeneralSecurityException {
        SecretKeySpec key = new SecretKeySpec(bytes(16 + length % 3 * 8), "AES");
        byte[] nearlyWrapping = new byte[16];
        Arrays.fill(nearlyWrapping, length % 9, 16, (byte) -1);
        nearlyWrapping[15] -= length % 5;
        roundTrip("AES/CBC/PKCS5Padding", key, new IvParameterSpec(bytes(16)), length);
        roundTrip("AES/CTR/NoPadding", key, new IvParameterSpec(nearlyWrapping), 5 * length);
        roundTrip("AES/GCM/NoPadding", key, new GCMParameterSpec(128, bytes(12)), 5 * length);
        roundTrip("ChaCha20", new SecretKeySpec(bytes(32), "ChaCha20"), new ChaCha20ParameterSpec(bytes(12), length), 9 * length);
    }

    static void roundTrip(String name, Key key, AlgorithmParameterSpec parameters, int length) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance(name);
        byte[] plain = bytes(length), sealed = new byte[length + 32];
        cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
        int size = cipher.update(plain, 0, length / 7, sealed, 0);
        size += cipher.doFinal(plain, length / 7, length - length / 7, sealed, size);
        add(sealed);
        cipher = Cipher.getInstance(name);
        cipher.init(Cipher.DECRYPT_MODE, key, parameters);
        if (!Arrays.equals(cipher.doFinal(sealed, 0, size), plain)) throw new AssertionError(name);
    }

    static double[] functions(double x, double y) {
        return new double[] {Math.sin(x), Math.cos(x), Math.tan(x), Math.exp(x), Math.log(x), Math.pow(x, y)};
    }

    static void math() {
        double[] special = {0, -0.0, 1, -1, 2, 0.5, -3, Double.NaN, 1 / 0.0, -1 / 0.0, Double.MIN_VALUE, 1e300};
        double[] arguments = DoubleStream.concat(Arrays.stream(special), RANDOM.doubles(30, -20, 20)).toArray();
        Map<List<Double>, double[]> first = new HashMap<>();
        for (int pass = 0; pass < 6; pass++) {
            for (double x : arguments) {
                for (double y : arguments) {
                    double[] actual = functions(x, y), earlier = first.putIfAbsent(List.of(x, y), actual);
                    if (earlier != null) {
                        if (!Arrays.equals(actual, earlier)) System.out.println("changed when hot: " + x + " " + y);
                        continue;
                    }
                    double[] strict = {StrictMath.sin(x), StrictMath.cos(x), StrictMath.tan(x), StrictMath.exp(x), StrictMath.log(x), StrictMath.pow(x, y)};
                    for (int i = 0; i < strict.length; i++) {
                        boolean isNear = strict[i] != 0 && Double.isFinite(strict[i]) && Math.abs(actual[i] - strict[i]) <= Math.ulp(strict[i]);
                        if (!isNear && Double.compare(actual[i], strict[i]) != 0) System.out.println("function " + i + " is off at " + x + " " + y);
                    }
                }
            }
        }
        System.out.println("math: " + first.size() + " pairs, 3^20 = " + (long) Math.pow(3, 20));
    }

    interface Check { void run(int length) throws Exception; }

    static void check(String name, int passes, Check check) throws Exception {
        for (int pass = 0; pass < passes; pass++) {
            for (int length = 0; length < 70; length++) check.run(length);
        }
        System.out.println(name + ": " + sum);
        sum = 0;
    }

    public static void main(String[] args) throws Exception {
        math();
        check("numbers", 300, Intrinsics::numbers);
        check("search", 100, Intrinsics::search);
        check("coding", 20, Intrinsics::coding);
        check("arrays", 20, Intrinsics::arrays);
        check("sorts", 3, Intrinsics::sorts);
        longSort();
        check("checksums", 8, Intrinsics::checksums);
        check("big integers", 6, Intrinsics::bigIntegers);
        check("digests", 5, Intrinsics::digests);
        check("ciphers", 3, Intrinsics::ciphers);
    }
}
