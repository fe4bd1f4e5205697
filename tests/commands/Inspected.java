import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Holds a heap and threads that the tests know, prints "ready", and then echoes its input. */
public class Inspected {
    static final String HOSTILE = "</script><img src=x onerror=document.title=1>\033[31m é\uD83D\uDE00";

    record Session(int id, byte[] payload) {}
    record Garbage(int id) {}
    record Aged(byte[] payload) {}
    record OnStack(int id) {}
    record WeaklyHeld(int id) {}
    record Sample(boolean flag, char letter, long big, double real, String text) {}
    static class Left {}
    static class Right {}

    static class Link {
        Link next;
        Link(Link next) { this.next = next; }
    }

    static final Map<Integer, Session> SESSIONS = new HashMap<>();
    static final Sample SAMPLE = new Sample(true, 'é', -1L << 40, 2.5, HOSTILE);
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(3 << 20);
    static final long[] LARGE = new long[200_000];
    static Link chain;
    static WeakReference<WeaklyHeld> weak;
    static Object sink, aged;

    static void cross(Object first, Object second, Phaser armed) {
        synchronized (first) {
            armed.arriveAndAwaitAdvance();
            synchronized (second) { armed.forceTermination(); }
        }
    }

    static void crossLocks(Lock first, Lock second, Phaser armed) {
        first.lock();
        armed.arriveAndAwaitAdvance();
        second.lock();
    }

    static void hold(int number, String word) {
        OnStack held = new OnStack(number);
        while (held.id() == number) LockSupport.park();
        System.out.println(word);
    }

    static Thread start(String name, Runnable body) {
        return Thread.ofPlatform().name(name).daemon().start(body);
    }

    static void await(Thread.State state, Thread... threads) throws InterruptedException {
        for (Thread thread : threads) while (thread.getState() != state) Thread.sleep(1);
    }

    static void startThreads() throws InterruptedException {
        Object left = new Left(), right = new Right();
        Phaser monitors = new Phaser(2), locks = new Phaser(2);
        await(Thread.State.BLOCKED, start("east", () -> cross(left, right, monitors)),
            start("west", () -> cross(right, left, monitors)));
        ReentrantLock upper = new ReentrantLock(), lower = new ReentrantLock();
        Thread north = start("north", () -> crossLocks(upper, lower, locks));
        Thread south = start("south", () -> crossLocks(lower, upper, locks));
        while (!upper.hasQueuedThreads() || !lower.hasQueuedThreads()) Thread.sleep(1);
        await(Thread.State.WAITING, north, south, start(HOSTILE, () -> hold(42, "answer")));
        for (int i = 0; i < 3; i++) {
            await(Thread.State.WAITING, Thread.ofVirtual().name("fiber").start(() -> hold(7, "seven")));
        }
    }

    static void awaitCollection(Runnable allocate) {
        var marker = new WeakReference<>(new Object());
        while (!marker.refersTo(null)) allocate.run();
        sink = null;
    }

    /** Two threads copy, so that the survivor regions have gaps. Only ten objects stay alive. */
    static void leaveAgedGarbage() {
        // While most objects survive, they are promoted at once.
        for (int i = 0; i < 5; i++) awaitCollection(() -> sink = new long[100]);
        Aged[] all = new Aged[10_000];
        Arrays.setAll(all, i -> new Aged(new byte[i % 100]));
        for (int i = 0; i < all.length; i += 3) System.identityHashCode(all[i]);
        var random = new Random(1);
        awaitCollection(() -> sink = new Object[] {all[random.nextInt(all.length)].payload(), new long[100]});
        aged = Arrays.copyOfRange(all, 5000, 5010);
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 5000; i++) SESSIONS.put(i, new Session(i, new byte[1000]));
        for (int i = 0; i < 100_000; i++) chain = new Link(chain);
        startThreads();
        System.gc();
        if (args.length > 0 && args[0].equals("survivors")) leaveAgedGarbage();
        for (int i = 0; i < 300; i++) sink = new Garbage(i);
        sink = weak = new WeakReference<>(new WeaklyHeld(1));

        System.out.println("ready");
        for (int next; (next = System.in.read()) >= 0; System.out.flush()) {
            if (next == '!') crash();
            System.out.write(next);
        }
    }

    @SuppressWarnings("removal")
    static void crash() throws Exception {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        ((sun.misc.Unsafe) field.get(null)).putLong(0x12340, 1);
    }
}
