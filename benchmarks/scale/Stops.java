// The dimensions of Scale in which a thread leaves its carrier, or is stopped. In each, the size is
// both how often that happens and how deep or long the thread's work is, so their product would show.
// sources: Scale.java
import module java.base;

class Stops {
    static final List<Scale.Dimension> DIMENSIONS = List.of(
            new Scale.Dimension("yields at each level", 300, depth -> () -> yields(depth, false)),
            new Scale.Dimension("yields under locks", 300, depth -> () -> yields(depth, true)),
            // The collector's own threads do visit every frame, so only this thread's time counts.
            new Scale.Dimension("pauses of a deep thread", 10_000, depth -> () -> allocateBelow(depth, depth),
                    () -> Scale.THREADS.getCurrentThreadCpuTime()),
            new Scale.Dimension("stops of a long copy", 100, count -> stops(count, bytes -> System.arraycopy(bytes, 0, bytes, 1, bytes.length - 1))),
            new Scale.Dimension("stops of a long hash", 100, count -> stops(count, bytes -> sink = Arrays.hashCode(bytes))),
            new Scale.Dimension("arenas beside a reader", 100, Stops::arenas));

    static final int BYTES_PER_COUNT = 200_000;
    static volatile int sink;

    static void descend(int depth) {
        Thread.yield();
        if (depth > 0) descend(depth - 1);
        Thread.yield();
    }

    static void descendWithLocks(int depth) {
        synchronized (Scale.escaped = new Object()) {
            Thread.yield();
            if (depth > 0) descendWithLocks(depth - 1);
            Thread.yield();
        }
    }

    static void yields(int depth, boolean holdsLocks) throws InterruptedException {
        IntConsumer descent = holdsLocks ? Stops::descendWithLocks : Stops::descend;
        Thread.startVirtualThread(() -> { for (int i = 0; i < 200; i++) descent.accept(depth); }).join();
    }

    /** Each frame holds an object, and each hundred of `count` fill the smallest eden. */
    static int allocateBelow(int depth, int count) {
        int[] own = {depth};
        Scale.garbage = own;
        if (depth > 0) return allocateBelow(depth - 1, count) + own[0];
        for (int i = 0; i < 80 * count; i++) Scale.garbage = new byte[1000];
        return 0;
    }

    /** Runs `step` that many times, while another thread repeats `background`. */
    static void beside(Runnable background, int count, Consumer<Thread> step) throws InterruptedException {
        var isOver = new AtomicBoolean();
        Thread other = Thread.ofPlatform().start(() -> { while (!isOver.get()) background.run(); });
        for (int i = 0; i < count; i++) {
            Thread.sleep(1);
            step.accept(other);
        }
        isOver.set(true);
        other.join();
    }

    static Scale.Work stops(int count, Consumer<byte[]> operation) {
        byte[] bytes = new byte[count * BYTES_PER_COUNT];
        return () -> beside(() -> operation.accept(bytes), count, Thread::getStackTrace);
    }

    static Scale.Work arenas(int count) {
        byte[] bytes = new byte[count * BYTES_PER_COUNT];
        ByteBuffer buffer = ByteBuffer.allocateDirect(bytes.length);
        return () -> beside(() -> buffer.get(0, bytes), count, _ -> Arena.ofShared().close());
    }
}
