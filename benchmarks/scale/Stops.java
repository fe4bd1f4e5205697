// The dimensions of Scale in which a thread leaves its carrier, or is stopped. In each, the size is
// both how often that happens and how deep or long the thread's work is, so their product would show.
// sources: Scale.java Runs.java
import module java.base;
import java.lang.management.ManagementFactory;

class Stops {
    static final List<Scale.Dimension> DIMENSIONS = List.of(
            new Scale.Dimension("yields at each level", 300, depth -> () -> yields(depth, false)),
            new Scale.Dimension("yields under locks", 300, depth -> () -> yields(depth, true)),
            new Scale.Dimension("pauses of a deep thread", 10_000, depth -> () -> pausesBelow(depth, depth / 1_000), () -> Stops.pausedNanos),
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

    /** What collections have taken from the allocating thread. The collector's own threads do visit every frame. */
    static long pausedNanos;

    /** The CPU time of the longest step of allocation until the next collection has ended. */
    static long longestStep() {
        var young = ManagementFactory.getGarbageCollectorMXBeans().stream().filter(each -> each.getName().contains("Young")).findFirst().get();
        long longest = 0;
        for (long seen = young.getCollectionCount(); young.getCollectionCount() == seen;) {
            long start = Scale.THREADS.getCurrentThreadCpuTime();
            for (int i = 0; i < 20; i++) Scale.garbage = new byte[1000];
            longest = Math.max(longest, Scale.THREADS.getCurrentThreadCpuTime() - start);
        }
        return longest;
    }

    /** Each frame holds an object. Each pause counts as the median one, since the longest steps also touch new memory. */
    static int pausesBelow(int depth, int count) {
        int[] own = {depth};
        Scale.garbage = own;
        if (depth > 0) return pausesBelow(depth - 1, count) + own[0];
        pausedNanos += count * LongStream.generate(Stops::longestStep).limit(count).sorted().toArray()[count / 2];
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
