import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Bulk operations beside a thread that keeps stopping the world. */
public class LongArrays {
    static final SecretKeySpec KEY = new SecretKeySpec(new byte[16], "AES");
    static volatile Object garbage;
    static volatile boolean isOver;

    static long sum(byte[] bytes) {
        long sum = 0;
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            checksum.update(bytes, 1, bytes.length - 1);
            sum = sum * 31 + checksum.getValue();
        }
        return sum + Arrays.hashCode(bytes);
    }

    static long copies(byte[] bytes) {
        int size = bytes.length;
        byte[] copy = bytes.clone();
        long sum = Arrays.equals(bytes, copy) ? 1 : 0;
        copy[size - 2]++;
        sum += Arrays.mismatch(bytes, copy) + (Arrays.equals(bytes, copy) ? 1 : 0);
        System.arraycopy(copy, 0, copy, 3, size - 3);
        System.arraycopy(copy, 5, copy, 0, size - 5);
        MemorySegment segment = MemorySegment.ofArray(copy);
        MemorySegment.copy(segment, 0, segment, 7, size - 7);
        var plain = ValueLayout.JAVA_INT_UNALIGNED;
        MemorySegment.copy(segment, plain, 0, segment, plain.withOrder(ByteOrder.BIG_ENDIAN), 8, size / 4 - 2);
        segment.asSlice(size / 2, size / 3).fill((byte) 9);

        Object[] boxes = new Object[size / 10];
        Arrays.setAll(boxes, i -> i % 64 == 0 ? (Object) (i + 1000) : (Object) 1);
        System.arraycopy(boxes, 0, boxes, 1, boxes.length - 1);
        Integer[] checked = new Integer[boxes.length];
        boxes[boxes.length - 2] = "no integer";
        try {
            System.arraycopy(boxes.clone(), 0, checked, 0, boxes.length);
        } catch (ArrayStoreException expected) {
            sum += Arrays.hashCode(checked);
        }
        return sum + sum(copy);
    }

    static long texts(byte[] bytes) {
        String text = Base64.getEncoder().encodeToString(bytes) + "*end";
        String wide = text + "\u20ac";
        return text.indexOf('*') + 3L * text.indexOf("*end") + 5L * wide.indexOf('\u20ac') + 7L * wide.indexOf("end\u20ac")
                + text.compareTo(wide) + wide.hashCode() + new String(wide.toCharArray()).compareTo(wide)
                + new String(text.toCharArray()).hashCode() + sum(text.getBytes(StandardCharsets.UTF_8))
                + sum(Base64.getDecoder().decode(text.substring(0, text.length() - 4)));
    }

    static long ciphers(byte[] bytes) throws Exception {
        Cipher counter = Cipher.getInstance("AES/CTR/NoPadding"), galois = Cipher.getInstance("AES/GCM/NoPadding");
        counter.init(Cipher.ENCRYPT_MODE, KEY, new IvParameterSpec(new byte[16]));
        galois.init(Cipher.ENCRYPT_MODE, KEY, new GCMParameterSpec(128, new byte[12]));
        return sum(counter.doFinal(bytes)) + sum(galois.doFinal(bytes))
                + new BigInteger(bytes).multiply(new BigInteger(bytes, 0, 100)).hashCode();
    }

    static void results() throws Exception {
        Thread.ofPlatform().daemon().start(() -> {
            while (!isOver) garbage = new Object[1000];
        });
        Random random = new Random(1);
        for (int round = 0; round < 3000; round++) {
            byte[] bytes = new byte[round % 1000 == 999 || round == 0 ? 3_000_001 : 120];
            random.nextBytes(bytes);
            long sum = copies(bytes) + 31 * texts(bytes) + (bytes.length > 120 || round % 4 == 0 ? ciphers(bytes) : 0);
            if (bytes.length > 120) System.out.println(sum);
        }
        isOver = true;
    }

    /** A copy goes forwards, so a stop that finds its start written and its end not came in the middle. */
    static void stops() throws Exception {
        int size = 32 << 20;
        byte[][] sources = {new byte[size], new byte[size]};
        Arrays.fill(sources[1], (byte) 1);
        byte[] target = new byte[size];
        var rounds = new AtomicInteger();
        Thread copier = Thread.ofPlatform().daemon().start(() -> {
            while (!isOver) System.arraycopy(sources[rounds.getAndIncrement() % 2], 0, target, 0, size);
        });
        boolean isInside = false;
        while (!isInside) {
            int before = rounds.get();
            boolean hasBegun = target[0] != target[size - 1];
            copier.getStackTrace();
            isInside = hasBegun && target[0] != target[size - 1] && rounds.get() == before;
            if (before > 2000) break;
        }
        isOver = true;
        System.out.println("stopped inside a copy: " + isInside);
    }

    static void arenas() throws Exception {
        ByteBuffer buffer = ByteBuffer.allocateDirect(4 << 20);
        int[] values = new int[1 << 20];
        Thread.ofPlatform().daemon().start(() -> {
            while (!isOver) buffer.asIntBuffer().get(values);
        });
        int refused = 0;
        for (int i = 0; i < 20; i++) {
            Arena arena = Arena.ofShared();
            MemorySegment segment = arena.allocate(40 << 20);  // So large that freeing unmaps it.
            var fills = new AtomicInteger();
            var user = new java.util.concurrent.FutureTask<>(() -> {
                try {
                    for (;;) segment.fill((byte) fills.incrementAndGet());
                } catch (IllegalStateException closed) {
                    return 1;
                }
            });
            Thread.ofPlatform().start(user);
            while (fills.get() == 0) Thread.sleep(1);
            arena.close();
            refused += user.get();
        }
        isOver = true;
        System.out.println(refused);
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "results" -> results();
            case "stops" -> stops();
            default -> arenas();
        }
    }
}
