// XZ for Java and Commons Compress pack and unpack text with LZMA2 and bzip2.
// packages: libxz-java libcommons-compress-java
// jars: xz.jar commons-compress.jar
// flags: -Xmx512m
import module java.base;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

public class Compression {
    static final byte[] TEXT = new Random(1).ints(25_000, 0, 4000)
            .mapToObj(n -> Integer.toString(n * n / 4000 * 7919, 36)).collect(Collectors.joining(" ")).getBytes();

    static Object work() throws Exception {
        List<Integer> sizes = new ArrayList<>();
        for (String format : List.of("xz", "bzip2")) {
            var packed = new ByteArrayOutputStream();
            try (OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(format, packed)) {
                out.write(TEXT);
            }
            try (InputStream in = new CompressorStreamFactory().createCompressorInputStream(format, new ByteArrayInputStream(packed.toByteArray()))) {
                if (!Arrays.equals(in.readAllBytes(), TEXT)) throw new AssertionError(format);
            }
            sizes.add(packed.size());
        }
        return sizes;
    }

    public static void main(String[] args) throws Exception {
        repeat(30, Compression::work);
    }

    /** Prints each round's result, and reports the first round's time and the median of the last third. */
    static void repeat(int rounds, Callable<?> work) throws Exception {
        long[] nanos = new long[rounds];
        for (int round = 0; round < rounds; round++) {
            long start = System.nanoTime();
            Object result = work.call();
            nanos[round] = System.nanoTime() - start;
            System.out.println(result);
        }
        Arrays.sort(nanos, rounds * 2 / 3, rounds);
        System.err.println("metric first_ms " + nanos[0] / 1e6);
        System.err.println("metric peak_ms " + nanos[rounds * 5 / 6] / 1e6);
    }
}
