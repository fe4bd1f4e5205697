// A lock that a busy thread has reserved behaves like any other when it changes hands.
// flags: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
import java.lang.management.ManagementFactory;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.Consumer;
import jdk.internal.misc.Unsafe;

public class ReservedLocks {
    static final boolean RESERVES = System.getProperty("java.vm.name").contains("Bromo")
            && !System.getProperty("java.vm.info").contains("interpreted");

    static final class Counter {
        int count;
        synchronized void add() { count++; }
        synchronized void addTwice() { add(); add(); }
    }

    static volatile Counter latest;

    // Nobody is inside the monitor, so a header that says "held" is a reservation.
    static boolean isReserved(Object object) { return (Unsafe.getUnsafe().getInt(object, 0L) & 3) == 1; }

    /** A counter of 1, which the calling thread has reserved if the VM can. */
    static Counter reserved() {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
        do {
            Counter counter = latest = new Counter();
            counter.add();
            if (!RESERVES || isReserved(counter)) return counter;
        } while (System.nanoTime() < deadline);
        throw new AssertionError("no lock was reserved");
    }

    static void awaitBlocked(Thread thread) {
        while (thread.getState() != Thread.State.BLOCKED) {
            if (!thread.isAlive()) throw new AssertionError("entered a held monitor");
            Thread.yield();
        }
    }

    /** Another thread must wait until the outermost of two entries is left, whatever `inside` does. */
    static void excludes(String name, Thread.Builder builder, Consumer<Counter> inside) throws InterruptedException {
        Counter counter = reserved();
        Thread other;
        synchronized (counter) {
            synchronized (counter) {
                inside.accept(counter);
                other = builder.start(() -> { synchronized (counter) { counter.count *= 10; } });
                awaitBlocked(other);
            }
            Thread.sleep(5);
            counter.count++;
        }
        other.join();
        System.out.println(name + " " + counter.count + " " + Thread.holdsLock(counter));
    }

    static void isFreeWhenLeft(Thread.Builder builder) throws InterruptedException {
        Counter counter = reserved();
        System.out.println("holds " + Thread.holdsLock(counter));
        try {
            counter.notify();
        } catch (IllegalMonitorStateException e) {
            System.out.println("not the owner");
        }
        long self = Thread.currentThread().threadId();
        var info = ManagementFactory.getThreadMXBean().getThreadInfo(new long[] {self}, true, false)[0];
        builder.start(counter::addTwice).join();
        System.out.println("left " + counter.count + " " + info.getLockedMonitors().length);
    }

    static void waits() throws InterruptedException {
        Counter counter = reserved();
        synchronized (counter) {
            Thread.ofPlatform().start(() -> { synchronized (counter) { counter.count++; counter.notify(); } });
            while (counter.count == 1) counter.wait();
        }
        System.out.println("waited " + counter.count);
    }

    static void survivesCompaction() throws InterruptedException {
        Counter counter = reserved();
        System.gc();
        Thread.ofPlatform().start(counter::add).join();
        System.out.println("compacted " + counter.count);
    }

    static void outlivesItsThread() throws Exception {
        var made = new FutureTask<>(() -> {
            List<Counter> counters = new ArrayList<>();
            for (int i = 0; i < 100_000; i++) {
                counters.add(new Counter());
                counters.getLast().addTwice();
            }
            return counters;
        });
        Thread.ofPlatform().start(made).join();
        made.get().forEach(Counter::add);
        System.out.println("outlived " + made.get().stream().mapToInt(each -> each.count).sum());
    }

    /** More threads than can reserve run through the same new counters, the virtual ones yielding inside. */
    static void race() throws InterruptedException {
        Counter[] counters = new Counter[3_000];
        Arrays.setAll(counters, _ -> new Counter());
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 24; i++) {
            int first = i * 125;
            threads.add((i % 4 == 0 ? Thread.ofVirtual() : Thread.ofPlatform()).start(() -> {
                for (int step = 0; step < counters.length; step++) {
                    Counter counter = counters[(first + step) % counters.length];
                    synchronized (counter) {
                        int before = counter.count;
                        if (step % 100 == 0) Thread.yield();
                        counter.count = before + 1;
                    }
                }
            }));
        }
        for (Thread thread : threads) thread.join();
        System.out.println("raced " + Arrays.stream(counters).mapToInt(each -> each.count).summaryStatistics());
    }

    public static void main(String[] args) throws Exception {
        isFreeWhenLeft(Thread.ofPlatform());
        isFreeWhenLeft(Thread.ofVirtual());
        excludes("platform", Thread.ofPlatform(), _ -> {});
        excludes("virtual", Thread.ofVirtual(), _ -> {});
        excludes("hashed", Thread.ofPlatform(), counter -> counter.count += counter.hashCode() == 0 ? 1 : 0);
        excludes("collected", Thread.ofPlatform(), _ -> System.gc());
        waits();
        survivesCompaction();
        outlivesItsThread();
        race();
    }
}
