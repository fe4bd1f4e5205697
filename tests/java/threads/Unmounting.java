// Virtual threads leave their only carrier at monitors, and their frames stay valid while they are away.
// flags: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
import module java.base;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

public class Unmounting {
    interface Action { void run() throws Exception; }

    static final Object LOCK = new Object();
    static volatile boolean stop;
    static int counter;

    static class Shape { int sides() { return 3; } }
    static class Square extends Shape { @Override int sides() { return 4; } }
    static Shape shape = new Shape();

    static class BlocksWhileInitialising {
        static { synchronized (LOCK) { counter++; } }
        static void touch() {}
    }

    public static class Sleeper implements Runnable {
        public void run() {
            LockSupport.park();
            System.out.println("woke in a class that only its frame kept");
        }
    }

    public static void main(String[] args) throws Exception {
        states();
        pinnedBehindUnmounted();
        contendWithPlatformThreads();
        traces();
        invalidateWhileFrozen();
        keepClassWhileFrozen();
    }

    static void states() throws Exception {
        Thread timed = start(() -> { synchronized (LOCK) { synchronized (LOCK) { LOCK.wait(20); } System.out.println("timed out, holds " + Thread.holdsLock(LOCK)); } });
        timed.join();

        Thread waiter = start(() -> {
            synchronized (LOCK) { LOCK.wait(Long.MAX_VALUE); }
            System.out.println("notified before the interrupt, flag " + Thread.interrupted());
        });
        await(waiter, Thread.State.TIMED_WAITING);
        synchronized (LOCK) {
            LOCK.notify();
            System.out.println("once notified: " + waiter.getState());
            waiter.interrupt();
        }
        waiter.join();

        Thread interrupted = start(() -> { synchronized (LOCK) { LOCK.wait(); } });
        await(interrupted, Thread.State.WAITING);
        synchronized (LOCK) {
            interrupted.interrupt();
            await(interrupted, Thread.State.BLOCKED);
            start(() -> System.out.println("the carrier is free meanwhile")).join();
        }
        interrupted.join();
        start(LOCK::wait).join();
    }

    // The first in line has no carrier until the second has had the monitor.
    static void pinnedBehindUnmounted() throws Exception {
        Thread unmounted, pinned;
        synchronized (LOCK) {
            await(unmounted = start(() -> { synchronized (LOCK) { counter++; } }), Thread.State.BLOCKED);
            await(pinned = start(BlocksWhileInitialising::touch), Thread.State.BLOCKED);
        }
        unmounted.join();
        pinned.join();
        System.out.println("both entered: " + counter);
    }

    static synchronized long add(long wide, double real, int[] box) {
        int before = counter;
        if (before % 64 == 0) Thread.yield();
        counter = before + 1;
        return wide + (long) real + box[0];
    }

    static void contendWithPlatformThreads() throws Exception {
        LongAdder total = new LongAdder();
        List<Thread> threads = new ArrayList<>();
        for (int t = 0; t < 12; t++) {
            threads.add((t < 2 ? Thread.ofPlatform() : Thread.ofVirtual()).start(() -> {
                long sum = 0;
                for (int i = 0; i < 4_000; i++) sum += add((long) i << 32, i * 0.5, new int[] {i});
                total.add(sum);
            }));
        }
        for (Thread thread : threads) thread.join();
        System.out.println("contended: " + counter + " " + total);
    }

    static void spin(CountDownLatch started) {
        System.out.println("own trace: " + List.of(new Throwable().getStackTrace()).getLast().getClassName() + " "
            + StackWalker.getInstance().walk(frames -> frames.map(StackWalker.StackFrame::getMethodName).toList()));
        started.countDown();
        while (!stop) Thread.onSpinWait();
    }

    static void traces() throws Exception {
        Object held = new StringBuilder();
        Thread waiter = start(() -> { synchronized (held) { synchronized (LOCK) { LOCK.wait(); } } });
        waiter.setName("the waiter");
        await(waiter, Thread.State.WAITING);
        CountDownLatch started = new CountDownLatch(1);
        Thread spinner = start(() -> spin(started));
        started.await();
        System.out.println("unmounted: " + methods(waiter.getStackTrace()));
        System.out.println("mounted: " + methods(spinner.getStackTrace()).contains("spin"));
        Thread.getAllStackTraces().forEach((thread, trace) -> {
            if (thread.getName().equals("ForkJoinPool-1-worker-1")) System.out.println("carrier: " + methods(trace).subList(0, 2));
        });

        Path dump = Path.of("threads.txt").toAbsolutePath();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        Files.readAllLines(dump).stream().dropWhile(line -> !line.contains("the waiter")).takeWhile(line -> !line.isBlank())
            .filter(line -> line.contains("- ") && !line.contains("locked <java.lang.Object"))
            .forEach(line -> System.out.println("dump: " + line.strip().replaceAll("@\\w+", "")));
        stop = true;
        waiter.interrupt();
        waiter.join();
        spinner.join();
    }

    static int countSides(boolean parks) {
        int before = shape.sides();
        pause(parks);
        return 10 * before + shape.sides();
    }

    static void pause(boolean parks) {
        if (parks) LockSupport.park(); else Thread.yield();
    }

    static void invalidateWhileFrozen() throws Exception {
        Thread thread = start(() -> {
            for (int i = 0; i < 6_000; i++) {
                if (i % 2 == 0) LockSupport.unpark(Thread.currentThread());
                countSides(i % 2 == 0);
            }
            System.out.println("across a new subclass: " + countSides(true));
        });
        await(thread, Thread.State.WAITING);
        shape = (Shape) Class.forName("Unmounting$Square").getDeclaredConstructor().newInstance();
        System.gc();
        System.gc();
        LockSupport.unpark(thread);
        thread.join();
    }

    static void keepClassWhileFrozen() throws Exception {
        Thread thread = start(() -> {
            byte[] bytes = Unmounting.class.getResourceAsStream("Unmounting$Sleeper.class").readAllBytes();
            ((Runnable) MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass().getConstructor().newInstance()).run();
        });
        await(thread, Thread.State.WAITING);
        System.gc();
        LockSupport.unpark(thread);
        thread.join();
    }

    static List<String> methods(StackTraceElement[] trace) {
        return Stream.of(trace).map(StackTraceElement::getMethodName).toList();
    }

    static Thread start(Action action) {
        return Thread.startVirtualThread(() -> {
            try {
                action.run();
            } catch (Exception e) {
                System.out.println("ended with " + e + ", flag " + Thread.interrupted());
            }
        });
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }
}
