// Leaves memory and files to their cleaners, and tells the most that it held.
import java.io.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.zip.Deflater;

public class Owners {
    interface Maker { Object make() throws Exception; }

    static volatile Object garbage;
    static long mostMegabytes, mostFiles;

    static Deflater deflater() {
        var deflater = new Deflater(1);
        deflater.setInput(INPUT);
        deflater.deflate(OUTPUT);
        return deflater;
    }

    static final byte[] INPUT = new byte[64 << 10], OUTPUT = new byte[1024];

    /** Each owner lives while `window` more are made, with so much garbage after each. */
    static void churn(int count, int window, int garbageKilobytes, Maker maker) throws Exception {
        Object[] inUse = new Object[window];
        for (int i = 0; i < count; i++) {
            inUse[i % inUse.length] = maker.make();
            for (int k = 0; k < garbageKilobytes; k++) garbage = new byte[1000];
            if (i % 200 != 0) continue;
            long pages = Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]);
            mostMegabytes = Math.max(mostMegabytes, pages * 4096 >> 20);
            mostFiles = Math.max(mostFiles, new File("/proc/self/fd").list().length);
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "promoted" -> churn(6000, 64, 1024, Owners::deflater);
            case "quiet" -> churn(12_000, 64, 0, Owners::deflater);
            case "files" -> churn(6000, 256, 1024, () -> new FileInputStream("/dev/null"));
            case "buffers" -> churn(1000, 64, 2048, () -> ByteBuffer.allocateDirect(1 << 20));
            default -> throw new IllegalArgumentException(args[0]);
        }
        System.out.println(mostMegabytes + " MB, " + mostFiles + " files");
    }
}
