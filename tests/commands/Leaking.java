import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

/** Leaks in the way that its argument names, prints "ready", and then obeys the lines of its input. */
public class Leaking {
    record Quote(int id, byte[] text) {}
    record Scratch(byte[] bytes) {}
    record Passing(int id) {}

    static final List<Quote> QUOTES = new ArrayList<>(100_000);
    static final List<List<Quote>> FAVOURITES = List.of(new ArrayList<>());
    static final ThreadLocal<List<Scratch>> SCRATCH = ThreadLocal.withInitial(ArrayList::new);
    static final List<ByteBuffer> BUFFERS = new ArrayList<>(), SLICES = new ArrayList<>();
    static byte[] ballast = new byte[500_000];
    static Thread fiber;

    static void inThreads(int count, Runnable leak) throws InterruptedException {
        var done = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            Thread.ofPlatform().daemon().start(() -> {
                leak.run();
                done.countDown();
                while (true) LockSupport.park();
            });
        }
        done.await();
    }

    /** The VM's table of awaited monitors refers to the object too. */
    static void hold(Object held) {
        synchronized (held) {
            try {
                while (true) held.wait();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    /** A platform thread and a virtual one have the quote at hand, and a static field from afar. */
    static void holdInFrames() throws InterruptedException {
        FAVOURITES.getFirst().add(new Quote(-1, new byte[1]));
        Runnable holder = () -> hold(FAVOURITES.getFirst().getFirst());
        fiber = Thread.startVirtualThread(holder);
        Thread passing = Thread.ofPlatform().daemon().name("passer").start(() -> {
            Passing held = new Passing(1);
            while (held.id() != 0) LockSupport.park();
        });
        for (Thread thread : List.of(fiber, passing, Thread.ofPlatform().daemon().start(holder))) {
            while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "thread local" -> inThreads(20, () -> {
                for (int i = 0; i < 500; i++) SCRATCH.get().add(new Scratch(new byte[1000]));
            });
            case "few threads" -> inThreads(3, () -> SCRATCH.get().add(new Scratch(new byte[4_000_000])));
            case "many thread locals" -> inThreads(20, () -> {
                var locals = Collections.nCopies(500, 0).stream().map(_ -> new ThreadLocal<Scratch>()).toList();
                for (var local : locals) local.set(new Scratch(new byte[1000]));
            });
            case "direct" -> {
                Object.class.getResourceAsStream("Object.class").close();  // It maps the modules file.
                for (int i = 0; i < 30; i++) BUFFERS.add(ByteBuffer.allocateDirect(1 << 20));
                for (ByteBuffer buffer : BUFFERS) SLICES.add(buffer.slice());
            }
            default -> holdInFrames();
        }
        // Whatever a dump needs is loaded now, so that only the commands change the heap.
        var bean = ManagementFactory.getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class);
        System.gc();
        System.out.println("ready");
        for (String line; (line = IO.readln()) != null; System.out.println("done")) {
            if (line.equals("grow")) {
                for (int i = 0; i < 3000; i++) QUOTES.add(new Quote(i, new byte[1000]));
                ballast = null;
            } else {
                bean.dumpHeap(line, true);
            }
        }
    }
}
