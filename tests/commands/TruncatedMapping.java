import module java.base;
import static java.lang.foreign.ValueLayout.*;

/** Cuts a mapped file short, and counts the kinds of access that then throw InternalError, cold and hot. */
public class TruncatedMapping {
    static final int SIZE = 1 << 20;
    static final VarHandle LONGS = JAVA_LONG.varHandle();
    static int errors;
    static volatile long sink;

    interface Access { void run(MemorySegment mapped, ByteBuffer buffer); }

    public static void main(String[] args) throws Exception {
        byte[] bytes = new byte[256];
        attempt("get", (mapped, buffer) -> sink = buffer.getInt(SIZE - 4));
        attempt("put", (mapped, buffer) -> buffer.putDouble(SIZE - 8, 1));
        attempt("loop", (mapped, buffer) -> {
            long sum = 0;
            for (int at = SIZE - 256; at < SIZE; at += 4) sum += mapped.get(JAVA_INT, at);
            sink = sum;
        });
        attempt("volatile", (mapped, buffer) -> sink = (long) LONGS.getVolatile(mapped, SIZE - 8L));
        attempt("bulk get", (mapped, buffer) -> buffer.get(SIZE - 256, bytes));
        attempt("bulk put", (mapped, buffer) -> buffer.put(SIZE - 256, bytes));
        attempt("fill", (mapped, buffer) -> mapped.asSlice(SIZE - 256).fill((byte) 1));
        attempt("exchange", (mapped, buffer) -> sink = (long) LONGS.compareAndExchange(mapped, 0L, 1L, 2L));
        attempt("add", (mapped, buffer) -> sink = (long) LONGS.getAndAdd(mapped, 0L, 1L));
        attempt("mismatch", (mapped, buffer) -> sink = mapped.asSlice(0, 256).mismatch(MemorySegment.ofArray(bytes)));
        attempt("buffer mismatch", (mapped, buffer) -> sink = buffer.slice(0, 256).mismatch(ByteBuffer.wrap(bytes)));
        attempt("swapped get", (mapped, buffer) -> buffer.asIntBuffer().get(new int[64]));
        attempt("CRC-32C", (mapped, buffer) -> new CRC32C().update(buffer.slice(0, 256)));
        attempt("CRC-32", (mapped, buffer) -> new CRC32().update(buffer.slice(0, 256)));
        attempt("Adler-32", (mapped, buffer) -> new Adler32().update(buffer.slice(0, 256)));
        attempt("long checksum", 3, (mapped, buffer) -> new CRC32().update(buffer.clear()));
        System.out.println(errors + " errors");
    }

    static void attempt(String name, Access access) throws Exception { attempt(name, 20_000, access); }

    static void attempt(String name, int hotCalls, Access access) throws Exception {
        for (int calls : new int[] {0, hotCalls}) {
            try (Arena arena = Arena.ofConfined(); RandomAccessFile file = new RandomAccessFile("mapped", "rw")) {
                MemorySegment mapped = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, SIZE, arena);
                ByteBuffer buffer = mapped.asByteBuffer();
                try {
                    for (int i = 0; i <= calls; i++) {
                        if (i == calls) file.setLength(0);
                        access.run(mapped, buffer);
                    }
                    System.out.println(name + " threw nothing after " + calls + " calls");
                } catch (InternalError e) {
                    errors++;
                }
            }
        }
    }
}
