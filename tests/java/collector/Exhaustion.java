// A full heap throws OutOfMemoryError, loses nothing, and is usable again afterwards.
// flags: -Xmx16m
import java.util.function.*;

public class Exhaustion {
    record Link(Link previous, int index, Object ballast) {}

    static volatile Object sink;

    static void fill(String name, Supplier<Object> ballast) {
        Link list = null;
        int count = 0;
        OutOfMemoryError error = null;
        try {
            for (; ; count++) list = new Link(list, count, ballast.get());
        } catch (OutOfMemoryError expected) {
            error = expected;
        }
        for (; list != null && list.index() == count - 1; list = list.previous()) count--;
        System.out.println(name + ": " + error.getMessage().startsWith("Java heap space") + ", links lost " + count);
    }

    /** The survivors are spread over the whole heap, and the request is for a third of it. */
    static void fragmentation() {
        byte[][] arrays = new byte[40][];
        for (int i = 0; i < arrays.length; i++) arrays[i] = new byte[200_000];
        for (int i = 0; i < arrays.length; i++) if (i % 4 != 0) arrays[i] = null;
        sink = new byte[5 << 20];
        System.out.println("room for a large array beside " + arrays[36].length);
    }

    public static void main(String[] args) {
        fill("small", () -> new long[20]);
        fill("medium", () -> new Object[9000]);
        fill("large", () -> new byte[700_000]);
        fragmentation();
        for (int length : new int[] {1 << 22, Integer.MAX_VALUE - 8, Integer.MAX_VALUE}) {
            try {
                sink = new long[length];
            } catch (OutOfMemoryError expected) {
                System.out.println(length + ": " + expected.getMessage());
            }
        }
    }
}
