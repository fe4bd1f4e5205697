// The library's own callers reach each intrinsic that is a C++ function. optimizer/Intrinsics checks their results.
// flags: -XX:CompileThresholdScaling=0.1 --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.function.IntFunction;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import javax.crypto.Cipher;
import javax.crypto.KEM;
import javax.crypto.spec.ChaCha20ParameterSpec;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import jdk.internal.misc.Unsafe;

public class IntrinsicLeaves {
    static final int ROUNDS = 300;

    // ir: intrinsic Math.sin, Math.cos, Math.tan, Math.exp, Math.log, Math.log10, Math.pow, Math.cbrt; 8 call_leaf; no call
    static double functions(double x) { return Math.sin(x) + Math.cos(x) + Math.tan(x) + Math.exp(x) + Math.log(x) + Math.log10(x) + Math.pow(x, x) + Math.cbrt(x); }

    // ir: 1 mul double; no call_leaf
    static double square(double x) { return Math.pow(x, 2); }

    // ir: 1 sqrt; no call_leaf in hot blocks
    static double root(double x) { return Math.pow(x, 0.5); }

    // ir: no call_leaf
    static void unusedResult(double x) { Math.sin(x); }

    // ir: intrinsic Arrays.equals([B[B)Z, Arrays.equals([C[C)Z, ArraysSupport.vectorizedMismatch, ArraysSupport.vectorizedHashCode
    static int arrays(byte[] bytes, byte[] other, char[] chars) {
        return (Arrays.equals(bytes, other) | Arrays.equals(chars, chars) ? 1 : 0) + Arrays.mismatch(bytes, Arrays.copyOf(bytes, 30)) + Arrays.hashCode(bytes);
    }

    // ir: intrinsic StringLatin1.equals, StringLatin1.compareTo, StringLatin1.compareToUTF16
    // ir: intrinsic StringUTF16.compareTo, StringUTF16.compareToLatin1
    static int compare(String a, String b) { return a.compareTo(b) + (a.equals(b) ? 1 : 0); }

    // ir: intrinsic StringLatin1.indexOfChar, StringUTF16.indexOfChar
    static int findChar(String text) { return text.indexOf('c'); }

    // ir: intrinsic StringLatin1.lastIndexOf([BII)I, StringUTF16.lastIndexOf([BII)I
    static int findLastChar(String text) { return text.lastIndexOf('c'); }

    // ir: intrinsic Arrays.fill([Ljava/lang/Object;L, Arrays.fill([Ljava/lang/Object;II; no store
    static void fill(Object[] objects, Object value) {
        Arrays.fill(objects, null);
        Arrays.fill(objects, 1, 3, value);
    }

    // ir: intrinsic Arrays.fill([BB)V, Arrays.fill([BIIB)V, Arrays.fill([ZZ)V, Arrays.fill([ZIIZ)V, Arrays.fill([CC)V, Arrays.fill([CIIC)V
    // ir: intrinsic Arrays.fill([SS)V, Arrays.fill([SIIS)V, Arrays.fill([II)V, Arrays.fill([IIII)V, Arrays.fill([JJ)V, Arrays.fill([JIIJ)V
    static int fillPrimitives(int length, int value) {
        byte[] bytes = new byte[length];
        boolean[] booleans = new boolean[length];
        char[] chars = new char[length];
        short[] shorts = new short[length];
        int[] ints = new int[length];
        long[] longs = new long[length];
        Arrays.fill(bytes, (byte) value);
        Arrays.fill(bytes, 1, length - 1, (byte) -1);
        Arrays.fill(booleans, true);
        Arrays.fill(booleans, 1, length - 1, false);
        Arrays.fill(chars, (char) -value);
        Arrays.fill(chars, 1, length - 1, 'a');
        Arrays.fill(shorts, (short) -value);
        Arrays.fill(shorts, 1, length - 1, (short) 2);
        Arrays.fill(ints, -value);
        Arrays.fill(ints, 1, length - 1, 3);
        Arrays.fill(longs, -1L << value);
        Arrays.fill(longs, 1, length - 1, 4);
        return Arrays.deepHashCode(new Object[] {bytes, booleans, chars, shorts, ints, longs});
    }

    // ir: intrinsic StringLatin1.indexOf([B[B)I, StringUTF16.indexOf([B[B)I, StringUTF16.indexOfLatin1([B[B)I
    // ir in String.indexOf([BBI: intrinsic StringLatin1.indexOf([BI[BII)I, StringUTF16.indexOf([BI[BII)I
    // ir in String.indexOf([BBI: intrinsic StringUTF16.indexOfLatin1([BI[BII)I
    static int findText(String text, String word) { return text.indexOf(word) + text.indexOf(word, 1); }

    // ir: intrinsic StringLatin1.inflate([BI[CII)V, StringUTF16.getChars
    // ir in StringUTF16.compress([CII): intrinsic StringUTF16.compress([CI[BII)I
    // ir: intrinsic StringUTF16.compress([BI[BII)I
    static int recode(String text, char[] chars) {
        text.getChars(0, 3, chars, 0);
        return new String(chars).length() + text.substring(1).length();
    }

    // ir in String.getBytes([BIB): intrinsic StringLatin1.inflate([BI[BII)V
    static int widen(String narrow, String wide) { return narrow.concat(wide).length(); }

    // ir in StringCoding.hasNegatives: intrinsic StringCoding.countPositives
    // ir in String.encode8859_1(B[BZ): intrinsic StringCoding.implEncodeISOArray
    // ir in System$1.uncheckedEncodeASCII: intrinsic StringCoding.implEncodeAsciiArray
    // ir in ISO_8859_1$Encoder.encodeISOArray: intrinsic ISO_8859_1$Encoder.implEncodeISOArray
    // ir in Base64$Encoder.encode0: intrinsic Base64$Encoder.encodeBlock
    // ir in Base64$Decoder.decode0: intrinsic Base64$Decoder.decodeBlock
    static int encode(String wide, char[] chars, byte[] bytes) {
        return new String(bytes, US_ASCII).length() + wide.getBytes(ISO_8859_1).length + US_ASCII.encode(CharBuffer.wrap(chars)).limit()
                + ISO_8859_1.encode(CharBuffer.wrap(chars)).limit() + Base64.getDecoder().decode(Base64.getEncoder().encode(bytes)).length;
    }

    // ir with avx2: intrinsic DualPivotQuicksort.sort(Ljava/util/DualPivotQuicksort$Sorter;[IIII)V
    // ir with avx2: intrinsic DualPivotQuicksort.sort(Ljava/util/DualPivotQuicksort$Sorter;[JIII)V
    // ir with avx2: intrinsic DualPivotQuicksort.sort(Ljava/util/DualPivotQuicksort$Sorter;[FIII)V
    // ir with avx2: intrinsic DualPivotQuicksort.sort(Ljava/util/DualPivotQuicksort$Sorter;[DIII)V
    static void sort(int[] ints, long[] longs, float[] floats, double[] doubles) {
        Arrays.sort(ints);
        Arrays.sort(longs);
        Arrays.sort(floats);
        Arrays.sort(doubles);
    }

    // ir: intrinsic Adler32.updateBytes, CRC32.update(II)
    // ir with pclmulqdq or crc32: intrinsic CRC32.updateBytes0, CRC32.updateByteBuffer0, CRC32C.updateBytes
    // ir in Adler32.update(Ljava: intrinsic Adler32.updateByteBuffer
    // ir in CRC32C.update(Ljava with pclmulqdq or crc32: intrinsic CRC32C.updateDirectByteBuffer
    static long checksums(byte[] bytes, ByteBuffer direct, Adler32 adler, CRC32 crc, CRC32C crcC) {
        adler.update(bytes, 0, bytes.length);
        crc.update(7);
        crc.update(bytes, 0, bytes.length);
        crc.update(direct.clear());
        crcC.update(bytes, 0, bytes.length);
        crcC.update(direct.clear());
        adler.update(direct.clear());
        return adler.getValue() + crc.getValue() + crcC.getValue();
    }

    // ir: intrinsic Unsafe.copyMemory0, Unsafe.setMemory0, Unsafe.copySwapMemory0
    static void rawMemory(Unsafe unsafe, byte[] bytes) {
        unsafe.setMemory(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, 4, (byte) -1);
        unsafe.copyMemory(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET + 8, 4);
        unsafe.copySwapMemory(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET + 8, 4, 2);
    }

    // ir in BigInteger.multiplyToLen: intrinsic BigInteger.implMultiplyToLen
    // ir in BigInteger.squareToLen: intrinsic BigInteger.implSquareToLen
    // ir in BigInteger.montgomeryMultiply: intrinsic BigInteger.implMontgomeryMultiply
    // ir in BigInteger.montgomerySquare: intrinsic BigInteger.implMontgomerySquare
    // ir in MutableBigInteger.divideMagnitude: intrinsic MutableBigInteger.mulsub([
    static int bigIntegers(BigInteger n) {
        return n.multiply(n.add(BigInteger.TWO)).add(n.setBit(700).pow(2)).modPow(BigInteger.valueOf(5), n.add(BigInteger.TEN)).hashCode();
    }

    // ir in MD5.implCompress: intrinsic MD5.implCompress0
    // ir in SHA5.implCompress with avx2 or asimd: intrinsic SHA5.implCompress0
    // ir in SHA.implCompress with sha_ni or sha2: intrinsic SHA.implCompress0
    // ir in SHA2.implCompress with sha_ni or sha2: intrinsic SHA2.implCompress0
    // ir in SHA3.keccak(): intrinsic SHA3.keccak
    static int digest(String algorithm) throws GeneralSecurityException {
        MessageDigest digest = MessageDigest.getInstance(algorithm);
        int hash = 0;
        for (int i = 0; i < ROUNDS; i++) hash = hash * 31 + digest.digest(new byte[200 + i])[0];
        return hash;
    }

    // ir in IntegerPolynomial$MutableElement.setProduct(Lsun/security/util/math/IntegerModuloP;)Lsun/security/util/math/intpoly: intrinsic MontgomeryIntegerPolynomialP256.mult
    // ir in IntegerPolynomial$MutableElement.setProduct(Lsun/security/util/math/IntegerModuloP;)Lsun/security/util/math/intpoly: intrinsic IntegerPolynomial25519.mult
    // ir in IntegerPolynomial$MutableElement.setSquare()Lsun/security/util/math/intpoly: intrinsic IntegerPolynomial25519.square
    // ir in SHA3Parallel.squeezeBlock: intrinsic SHA3Parallel.doubleKeccak
    // ir in ML_KEM.mlKemNTT: intrinsic ML_KEM.implKyberNtt
    // ir in ML_KEM.mlKemInverseNTT: intrinsic ML_KEM.implKyberInverseNtt
    // ir in ML_KEM.nttMult: intrinsic ML_KEM.implKyberNttMult
    // ir in ML_DSA.mlDsaNtt: intrinsic ML_DSA.implDilithiumAlmostNtt, ML_DSA.implDilithiumMontMulByConstant
    // ir in ML_DSA.mlDsaInverseNtt: intrinsic ML_DSA.implDilithiumAlmostInverseNtt
    // ir in ML_DSA.mlDsaNttMultiply: intrinsic ML_DSA.implDilithiumNttMult
    static void publicKeys() throws GeneralSecurityException {
        KeyPairGenerator curve = KeyPairGenerator.getInstance("EC");
        curve.initialize(256);
        for (int i = 0; i < ROUNDS / 4; i++) {
            curve.generateKeyPair();
            KeyPairGenerator.getInstance("X25519").generateKeyPair();
            KeyPairGenerator.getInstance("ML-DSA").generateKeyPair();
            KEM.getInstance("ML-KEM").newEncapsulator(KeyPairGenerator.getInstance("ML-KEM").generateKeyPair().getPublic()).encapsulate();
        }
    }

    // ir in ElectronicCodeBook.encrypt with aes: intrinsic ElectronicCodeBook.implECBEncrypt
    // ir in ElectronicCodeBook.decrypt with aes: intrinsic ElectronicCodeBook.implECBDecrypt
    // ir in CipherBlockChaining.encrypt with aes: intrinsic CipherBlockChaining.implEncrypt
    // ir in CipherBlockChaining.decrypt with aes: intrinsic CipherBlockChaining.implDecrypt
    // ir in ChaCha20Cipher$EngineStreamOnly.doUpdate([B: intrinsic ChaCha20Cipher.chaCha20Transform
    // ir in Poly1305.engineUpdate([B: intrinsic Poly1305.processMultipleBlocks
    // ir in AESCrypt.encryptBlock with aes: intrinsic AESCrypt.implEncryptBlock
    // ir in AESCrypt.decryptBlock with aes: intrinsic AESCrypt.implDecryptBlock
    // ir in CounterMode.crypt with aes: intrinsic CounterMode.implCrypt
    // ir in GHASH.update([BII) with pclmulqdq or pmull: intrinsic GHASH.processBlocks
    // ir in ChaCha20Cipher.chaCha20Block: intrinsic ChaCha20Cipher.implChaCha20Block
    static int crypt(String algorithm, int mode, AlgorithmParameterSpec parameters, int bytes) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance(algorithm);
        cipher.init(mode, new SecretKeySpec(new byte[32], algorithm.split("[/-]")[0]), parameters);
        int hash = 0;
        for (int i = 0; i < ROUNDS; i++) hash = hash * 31 + cipher.update(new byte[bytes])[0];
        return hash;
    }

    // These take one block at a time, or a new nonce.
    static int cryptOnce(String algorithm, int mode, IntFunction<AlgorithmParameterSpec> parameters, byte[] input) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance(algorithm);
        int hash = 0;
        for (int i = 0; i < ROUNDS; i++) {
            cipher.init(mode, new SecretKeySpec(new byte[32], algorithm.split("[/-]")[0]), parameters.apply(i));
            hash = hash * 31 + cipher.doFinal(input)[0];
        }
        return hash;
    }

    public static void main(String[] args) throws Exception {
        String[] texts = {"abc", "bc\u00e9d", "a\u0161bc", "\u0161bcd"};
        byte[] bytes = new byte[24], other = new byte[24];
        char[] chars = new char[3];
        ByteBuffer direct = ByteBuffer.allocateDirect(16);
        long sum = 0;
        for (int i = 0; i < ROUNDS; i++) {
            String text = texts[i % 4], word = texts[i / 4 % 4];
            unusedResult(i);
            sum += Double.hashCode(square(i / 7.0)) + Double.hashCode(root(i / 7.0));
            rawMemory(Unsafe.getUnsafe(), bytes);
            sort(new int[] {i, 2}, new long[] {i, 2}, new float[] {i, 2}, new double[] {i, 2});
            sum += (long) functions(1 + i % 3) + arrays(bytes, other, chars) + compare(text, word) + findChar(text) + findLastChar(text);
            fill(new String[4], text);
            sum += fillPrimitives(2 + i, i);
            sum += findText(text + word, word) + findText(text + word, text) + recode(text, chars) + recode(texts[2], chars);
            sum += widen(texts[0], texts[2]) + encode(texts[2], "abc".toCharArray(), bytes) + checksums(bytes, direct, new Adler32(), new CRC32(), new CRC32C());
            sum += bigIntegers(BigInteger.ONE.shiftLeft(70).setBit(0).add(BigInteger.valueOf(2 * i)));
        }
        for (double x : new double[] {2, 1e300, Double.MIN_VALUE, 0.0, -0.0, -3, 1 / 0.0, -1 / 0.0, Double.NaN}) {
            System.out.println(square(x) + " " + root(x));
        }
        for (String algorithm : new String[] {"MD5", "SHA-1", "SHA-256", "SHA-512", "SHA3-256"}) sum += digest(algorithm);
        publicKeys();
        sum += crypt("AES/ECB/NoPadding", Cipher.ENCRYPT_MODE, null, 16) + crypt("AES/ECB/NoPadding", Cipher.DECRYPT_MODE, null, 16);
        sum += crypt("AES/CTR/NoPadding", Cipher.ENCRYPT_MODE, new IvParameterSpec(new byte[16]), 16);
        sum += crypt("AES/GCM/NoPadding", Cipher.ENCRYPT_MODE, new GCMParameterSpec(128, new byte[12]), 16);
        sum += crypt("ChaCha20", Cipher.ENCRYPT_MODE, new ChaCha20ParameterSpec(new byte[12], 0), 256);
        for (int mode : new int[] {Cipher.ENCRYPT_MODE, Cipher.DECRYPT_MODE}) {
            sum += crypt("AES/CBC/NoPadding", mode, new IvParameterSpec(new byte[16]), 16);
            sum += cryptOnce("AES/PCBC/NoPadding", mode, i -> new IvParameterSpec(new byte[16]), new byte[16]);
        }
        sum += cryptOnce("ChaCha20-Poly1305", Cipher.ENCRYPT_MODE, i -> new IvParameterSpec(ByteBuffer.allocate(12).putInt(i).array()), bytes);
        System.out.println(sum);
    }
}
