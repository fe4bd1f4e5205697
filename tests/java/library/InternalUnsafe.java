// The library's own users of Unsafe: byte-swapping copies, mapped files that shrink, and shared arenas closed while in use.
import module java.base;

public class InternalUnsafe {
    public static void main(String[] args) throws Exception {
        for (ValueLayout layout : List.of(ValueLayout.JAVA_SHORT_UNALIGNED, ValueLayout.JAVA_INT_UNALIGNED, ValueLayout.JAVA_LONG_UNALIGNED)) {
            for (int[] offsets : new int[][] {{0, 3}, {3, 0}}) {
                byte[] bytes = new byte[19];
                for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) i;
                MemorySegment segment = MemorySegment.ofArray(bytes);
                MemorySegment.copy(segment, layout, offsets[0], segment, layout.withOrder(ByteOrder.BIG_ENDIAN), offsets[1], 16 / layout.byteSize());
                System.out.println("swapped: " + HexFormat.of().formatHex(bytes));
            }
        }

        try (FileChannel file = FileChannel.open(Path.of("mapped"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            MappedByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16);
            file.truncate(0);
            try {
                mapped.get(new byte[1 << 16]);
                // HotSpot delivers the error at a later call into the VM.
                for (int i = 0; i < 100; i++) Thread.sleep(10);
            } catch (InternalError e) {
                System.out.println("shrunk file: InternalError");
            }
        }

        Set<String> endings = new ConcurrentSkipListSet<>();
        for (int round = 0; round < 10; round++) {
            Arena arena = Arena.ofShared();
            MemorySegment segment = arena.allocate(1 << 20);  // Large enough to be unmapped when it is freed.
            CountDownLatch reading = new CountDownLatch(2);
            try (ExecutorService pool = Executors.newFixedThreadPool(2)) {
                for (int i = 0; i < 2; i++) pool.execute(() -> endings.add(readUntilClosed(segment, reading)));
                reading.await();
                arena.close();
            }
        }
        System.out.println("closed while in use: " + endings);
    }

    static String readUntilClosed(MemorySegment segment, CountDownLatch reading) {
        try {
            for (long sum = 0; sum == 0; reading.countDown()) {
                for (int i = 0; i < 2_000; i++) sum += segment.get(ValueLayout.JAVA_LONG, i * 512L);
            }
            return "read freed memory";
        } catch (IllegalStateException e) {
            return e.getMessage();
        }
    }
}
