// What tests/commands/test_containers.py runs: it takes memory of one kind until it is refused.
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

public class Contained {
    static final int MOST_MEGABYTES = 400;
    static List<Object> kept = new ArrayList<>();
    static long peakMegabytes;

    static class Empty {}

    static class Loader extends ClassLoader {
        Loader(byte[] bytes) { defineClass(null, bytes, 0, bytes.length); }
    }

    /** Pages of files do not count, since the system can take them back. */
    static boolean isWithinReason() throws IOException {
        try (var file = new RandomAccessFile("/proc/self/statm", "r")) {
            String[] pages = file.readLine().split(" ");
            peakMegabytes = Math.max(peakMegabytes, (Long.parseLong(pages[1]) - Long.parseLong(pages[2])) >> 8);
        }
        return peakMegabytes < MOST_MEGABYTES;
    }

    static void keepMegabyte() {
        for (int i = 0; i < 1000; i++) kept.add(new byte[1000]);
    }

    static void work(String kind) throws IOException {
        byte[] empty = Contained.class.getResourceAsStream("Contained$Empty.class").readAllBytes();
        for (int i = 0; i < 90; i++) keepMegabyte();
        for (int round = 0; round < MOST_MEGABYTES && isWithinReason(); round++) {
            switch (kind) {
                case "heap" -> keepMegabyte();
                case "buffers" -> kept.add(ByteBuffer.allocateDirect(1 << 20));
                case "dead buffers" -> ByteBuffer.allocateDirect(1 << 20);
                default -> {
                    for (int i = 0; i < 500; i++) kept.add(new Loader(empty));
                }
            }
        }
    }

    public static void main(String[] args) throws IOException {
        try {
            work(args[0]);
            System.out.println("finished");
        } catch (OutOfMemoryError e) {
            kept = null;
            System.out.println(e);
        }
        System.out.println("peak " + peakMegabytes + " MB");
    }
}
