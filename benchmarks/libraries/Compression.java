// XZ for Java and Commons Compress pack and unpack text with LZMA2 and bzip2.
// packages: libxz-java libcommons-compress-java
// jars: xz.jar commons-compress.jar
// flags: -Xmx512m
// sources: ../Rounds.java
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

    public static void main(String[] args) throws Throwable {
        Rounds.repeat(30, _ -> work());
    }
}
