// How long a thread works on after it is asked to stop, in each bulk operation on 400 MB: the CPU
// milliseconds that it uses during one call of getStackTrace, at the 90th percentile. It needs two idle cores.
// flags: -Xmx3g
// timeout: 300
import module java.base;
import java.lang.management.ManagementFactory;
import java.util.zip.Checksum;

public class TimeToStop {
    static final int SIZE = 400_000_000, STOPS = 30;
    static volatile Object sink;

    static void measure(String name, Callable<Object> operation) throws Exception {
        var threads = ManagementFactory.getThreadMXBean();
        var isOver = new AtomicBoolean();
        var task = new FutureTask<>(() -> {
            while (!isOver.get()) sink = operation.call();
            return null;
        });
        Thread worker = Thread.ofPlatform().start(task);
        Thread.sleep(300);
        double[] millis = new double[STOPS];
        for (int i = 0; i < STOPS; i++) {
            Thread.sleep(11);
            long before = threads.getThreadCpuTime(worker.threadId());
            worker.getStackTrace();
            millis[i] = (threads.getThreadCpuTime(worker.threadId()) - before) / 1e6;
        }
        isOver.set(true);
        task.get();
        Arrays.sort(millis);
        System.err.printf(Locale.ROOT, "metric %s_ms %.2f%n", name, millis[STOPS * 9 / 10]);
    }

    static Object update(Checksum checksum, byte[] bytes) {
        checksum.update(bytes);
        return checksum;
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = new byte[SIZE], other = new byte[SIZE];
        for (byte[] array : List.of(bytes, other)) Arrays.fill(array, (byte) 0);  // The kernel is not to be measured.
        measure("arraycopy", () -> { System.arraycopy(bytes, 0, other, 0, SIZE); return null; });
        measure("clone", () -> bytes.clone().length);
        measure("fill", () -> { Arrays.fill(other, (byte) 0); return null; });
        measure("segment_fill", () -> MemorySegment.ofArray(other).fill((byte) 0));
        measure("equals", () -> Arrays.equals(bytes, other));
        measure("mismatch", () -> Arrays.mismatch(bytes, other));
        measure("hash_code", () -> Arrays.hashCode(bytes));
        measure("crc32", () -> update(new CRC32(), bytes));
        measure("crc32c", () -> update(new CRC32C(), bytes));
        measure("adler32", () -> update(new Adler32(), bytes));
        measure("sha256", () -> MessageDigest.getInstance("SHA-256").digest(bytes));
        Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[16], "AES"), new IvParameterSpec(new byte[16]));
        measure("aes_ctr", () -> cipher.update(bytes, 0, SIZE, other));
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        measure("index_of", () -> text.indexOf('x') + text.indexOf("word"));
        int[] numbers = new SplittableRandom(1).ints(SIZE / Integer.BYTES).toArray();
        measure("sort", () -> { Arrays.sort(numbers); return null; });
        System.out.println("done");
    }
}
