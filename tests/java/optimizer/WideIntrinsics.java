// The intrinsics that are compiled for each width of vector, at every length up to a few vectors and around
// their batches, at all alignments. Whole arrays are summed, so a store beyond a range shows.
// commands/test_vector_widths.py runs this at the other widths.
// flags: -XX:CompileThresholdScaling=0.05
import module java.base;
import java.security.Signature;
import static java.nio.charset.StandardCharsets.*;

public class WideIntrinsics {
    static final Random RANDOM = new Random(1);
    static final int LONGEST = 2100, ROOM = LONGEST + 128;
    static final int[] LENGTHS = IntStream.concat(IntStream.range(0, 140),
        IntStream.of(192, 256, 320, 384, 512, 768, 1024, 1536, 2048).flatMap(n -> IntStream.of(n - 16, n - 1, n, n + 1, n + 16, n + 49))).toArray();
    static final byte[] NOISE = new byte[4 * ROOM];
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(NOISE.length);
    static long sum;

    static void add(long value) { sum = sum * 1_000_003 + value; }

    static void add(byte[] bytes) {
        Adler32 checksum = new Adler32();
        checksum.update(bytes);
        add(checksum.getValue());
    }

    static int offset() { return RANDOM.nextInt(64); }

    static byte[] noise(int length) {
        int start = RANDOM.nextInt(ROOM);
        return Arrays.copyOfRange(NOISE, start, start + length);
    }

    /** One other letter at some place, or none. */
    static String text(int length, char usual, char other) {
        int place = RANDOM.nextInt(length + length / 4 + 1);
        StringBuilder text = new StringBuilder().repeat(usual, length);
        if (place < length) text.setCharAt(place, other);
        return text.toString();
    }

    static void strings(int length) {
        for (String letters : List.of("a\0", "a\u00e9", "a\u6161", "\u0161a")) {
            char usual = letters.charAt(0), other = letters.charAt(1);
            String text = text(length, usual, other), twin = text(length, usual, other);
            String word = text(RANDOM.nextInt(1 + Math.min(length, 80)), usual, other);
            add(text.equals(twin) ? 1 : 0);
            add(text.compareTo(twin));
            add(text.compareTo(word));
            add(text.hashCode());
            add(text.indexOf(other, offset() % (length + 1)));
            add(text.lastIndexOf(other));
            add(text.lastIndexOf(other, length - offset()));
            if (length < 300) add(text.indexOf(word, offset() % 4));
            add(text.indexOf(usual + "" + other));
            add(text.getBytes(UTF_8));
            char[] chars = new char[length + 128];
            int start = offset();
            text.getChars(0, length, chars, start);
            add(new String(chars).hashCode());
            for (Charset charset : List.of(US_ASCII, ISO_8859_1)) {
                ByteBuffer bytes = ByteBuffer.wrap(noise(length + 128)).position(offset());
                charset.newEncoder().encode(CharBuffer.wrap(chars, start, length), bytes, true);
                add(bytes.position());
                add(bytes.array());
            }
        }
    }

    static void arrays(int length) {
        int start = offset(), other = offset();
        byte[] bytes = noise(length + 64), copy = noise(length + 128);
        System.arraycopy(bytes, start, copy, other, length);
        add(copy);
        copy[other + RANDOM.nextInt(length + 8)] ^= 1;
        add(Arrays.mismatch(bytes, start, start + length, copy, other, other + length));
        add(DIRECT.clear().put(other, copy, other, length).slice(other, length).mismatch(ByteBuffer.wrap(bytes, start, length)));
        System.arraycopy(copy, offset(), copy, offset(), length);
        add(copy);

        short[] shorts = new short[length];
        int[] ints = new int[length];
        long[] longs = new long[length / 2];
        DIRECT.put(0, NOISE).position(start);
        DIRECT.asShortBuffer().get(shorts);
        DIRECT.asIntBuffer().get(ints);
        DIRECT.asLongBuffer().get(longs);
        add(Arrays.hashCode(noise(length)) + 3L * Arrays.hashCode(shorts) + 5L * Arrays.hashCode(ints) + 7L * Arrays.hashCode(longs));
        DIRECT.position(other).asShortBuffer().put(shorts, 0, length / 2);
        DIRECT.get(0, copy);
        add(copy);
    }

    static void references(int length) {
        Number[] numbers = new Number[length % 70 + 4];
        Arrays.fill(numbers, 1000 + length);
        Arrays.fill(numbers, 1, numbers.length - 2, length % 2 == 0 ? null : 0.5);
        try {
            Arrays.fill(numbers, length % 5, 3, "no number");
        } catch (ArrayStoreException | IllegalArgumentException e) {
            add(e.getClass().getName().length());
        }
        add(Arrays.hashCode(numbers));
    }

    static void checksums(int length) {
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            checksum.update(NOISE, offset(), length);
            add(checksum.getValue());
            checksum.update(DIRECT.clear().slice(offset(), length));
            add(checksum.getValue());
        }
    }

    // The greatest sums, over more than one run of Adler-32's lanes and more than a leaf call takes.
    static void longChecksums() {
        byte[] ones = new byte[600_000];
        Arrays.fill(ones, (byte) -1);
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            checksum.update(ones);
            checksum.update(ByteBuffer.allocateDirect(ones.length).put(ones).flip());
            System.out.println("long checksum: " + checksum.getValue());
        }
    }

    static void base64(int length) {
        boolean isForUrl = RANDOM.nextBoolean();
        byte[] digits = noise(2 * length + 64), bytes = noise(length + 64);
        int count = (isForUrl ? Base64.getUrlEncoder() : Base64.getEncoder()).encode(noise(length), digits);
        add(digits);
        add((isForUrl ? Base64.getUrlDecoder() : Base64.getDecoder()).decode(Arrays.copyOf(digits, count), bytes));
        add(bytes);
        // This decoder skips what is no digit. Over all lengths, every character but the padding has its turn.
        byte[] spoilt = Base64.getEncoder().encode(noise(3 * (length % 100 + 2)));
        for (int i = 0; i < 4; i++) spoilt[i * spoilt.length / 4 + RANDOM.nextInt(spoilt.length / 4)] = (byte) (2 * length + i % 2);
        try {
            add(Base64.getMimeDecoder().decode(spoilt));
        } catch (IllegalArgumentException e) {
            add(1);
        }
    }

    static final Map<String, Cipher> CIPHERS = new HashMap<>();

    /** Encrypts in two steps and in place, and decrypts into the same array a little further down. */
    static void roundTrip(String name, Key key, AlgorithmParameterSpec parameters, int length) throws GeneralSecurityException {
        if (!CIPHERS.containsKey(name)) CIPHERS.put(name, Cipher.getInstance(name));
        Cipher cipher = CIPHERS.get(name);
        int start = 16 + offset(), first = RANDOM.nextBoolean() ? 0 : RANDOM.nextInt(length + 1), back = RANDOM.nextInt(start);
        byte[] plain = noise(length + 128), bytes = plain.clone();
        cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
        int size = cipher.update(plain, start, first, bytes, start);
        size += cipher.doFinal(bytes, start + first, length - first, bytes, start + size);
        add(bytes);
        cipher.init(Cipher.DECRYPT_MODE, key, parameters);
        size = cipher.doFinal(bytes, start, size, bytes, back);
        if (!Arrays.equals(bytes, back, back + size, plain, start, start + length)) throw new AssertionError(name + " " + length);
    }

    static void aes(int length) throws GeneralSecurityException {
        Key key = new SecretKeySpec(noise(16 + length % 3 * 8), "AES");
        int blocks = length < 140 ? length % 70 * 16 : length & -16;
        byte[] nearlyWrapping = noise(16);
        Arrays.fill(nearlyWrapping, 4 * RANDOM.nextInt(4), 15, (byte) -1);
        nearlyWrapping[15] |= 0xC0;
        roundTrip("AES/ECB/NoPadding", key, null, blocks);
        roundTrip("AES/CBC/NoPadding", key, new IvParameterSpec(noise(16)), blocks);
        roundTrip("AES/CTR/NoPadding", key, new IvParameterSpec(nearlyWrapping), blocks + length % 16);
        roundTrip("AES/GCM/NoPadding", key, new GCMParameterSpec(128, noise(12)), blocks + length % 16);
        if (length % 16 == 0) roundTrip("DES/CBC/NoPadding", new SecretKeySpec(noise(8), "DES"), new IvParameterSpec(noise(8)), 32);
    }

    static void chaCha(int length) throws GeneralSecurityException {
        Key key = new SecretKeySpec(noise(32), "ChaCha20");
        int longer = length < 140 ? 7 * length : length;
        roundTrip("ChaCha20", key, new ChaCha20ParameterSpec(noise(12), 20 - offset()), longer);
        roundTrip("ChaCha20-Poly1305", key, new IvParameterSpec(noise(12)), longer);
    }

    static void digests(int length) throws GeneralSecurityException {
        String[] names = {"MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA3-256", "SHA3-512"};
        MessageDigest digest = MessageDigest.getInstance(names[RANDOM.nextInt(names.length)]);
        digest.update(NOISE, offset(), RANDOM.nextInt(3));
        digest.update(NOISE, offset(), length < 140 ? 3 * length : length);
        add(digest.digest());
    }

    /** All ones give the longest carries. */
    static BigInteger number(int ints) {
        return RANDOM.nextInt(3) == 0 ? BigInteger.ONE.shiftLeft(32 * ints).subtract(BigInteger.ONE) : new BigInteger(32 * ints, RANDOM);
    }

    static void bigIntegers(int ints) {
        if (ints >= 140) return;
        BigInteger first = number(ints);
        add(first.multiply(number(ints % 9 == 0 ? 300 : RANDOM.nextInt(80))).toByteArray());
        add(first.multiply(first).toByteArray());
        if (ints % 2 == 0) add(first.modPow(BigInteger.valueOf(7), number(ints).shiftRight(ints % 3 * 20).setBit(0)).toByteArray());
    }

    /** The provider's own generator would never repeat itself. */
    static final SecureRandom SEEDED = new SecureRandom() {
        @Override public void nextBytes(byte[] bytes) { RANDOM.nextBytes(bytes); }
    };

    static KeyPair keys(String algorithm, AlgorithmParameterSpec parameters) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        generator.initialize(parameters, SEEDED);
        return generator.generateKeyPair();
    }

    static void sign(String algorithm, KeyPair keys) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(algorithm);
        signature.initSign(keys.getPrivate(), SEEDED);
        byte[] signed = signature.sign();
        add(signed);
        signature.initVerify(keys.getPublic());
        if (!signature.verify(signed)) throw new AssertionError(algorithm);
    }

    static void publicKeys() throws GeneralSecurityException {
        sign("SHA256withECDSA", keys("EC", new ECGenParameterSpec("secp256r1")));
        sign("Ed25519", keys("Ed25519", NamedParameterSpec.ED25519));
        KeyAgreement agreement = KeyAgreement.getInstance("X25519");
        agreement.init(keys("X25519", NamedParameterSpec.X25519).getPrivate());
        BigInteger nearModulus = BigInteger.ONE.shiftLeft(255).subtract(BigInteger.valueOf(22));
        agreement.doPhase(KeyFactory.getInstance("X25519").generatePublic(new XECPublicKeySpec(NamedParameterSpec.X25519, nearModulus)), true);
        add(agreement.generateSecret());
        sign("ML-DSA", keys("ML-DSA", NamedParameterSpec.ML_DSA_44));
        for (int round = 0; round < 3; round++) {
            KeyPair keys = keys("ML-KEM", NamedParameterSpec.ML_KEM_768);
            KEM.Encapsulated sealed = KEM.getInstance("ML-KEM").newEncapsulator(keys.getPublic(), SEEDED).encapsulate();
            add(sealed.encapsulation());
            if (!KEM.getInstance("ML-KEM").newDecapsulator(keys.getPrivate()).decapsulate(sealed.encapsulation()).equals(sealed.key())) throw new AssertionError("ML-KEM");
        }
        System.out.println("public keys: " + sum);
    }

    interface Check { void run(int length) throws Exception; }

    // The short lengths come again, since the first calls run the Java methods.
    static void check(String name, Check check) throws Exception {
        for (int length = 1; length < 20; length++) check.run(length);
        for (int length : LENGTHS) check.run(length);
        System.out.println(name + ": " + sum);
        sum = 0;
    }

    public static void main(String[] args) throws Exception {
        RANDOM.nextBytes(NOISE);
        check("strings", WideIntrinsics::strings);
        check("arrays", WideIntrinsics::arrays);
        check("references", WideIntrinsics::references);
        check("checksums", WideIntrinsics::checksums);
        longChecksums();
        check("Base64", WideIntrinsics::base64);
        check("AES", WideIntrinsics::aes);
        check("ChaCha20", WideIntrinsics::chaCha);
        check("digests", WideIntrinsics::digests);
        check("big integers", WideIntrinsics::bigIntegers);
        publicKeys();
    }
}
