// Suspending, stopping and inspecting platform and virtual threads, and the events of their monitors.
// flags: -agentpath:{built}/libthread_control.so --enable-native-access=ALL-UNNAMED -Djdk.virtualThreadScheduler.parallelism=2
// native: thread_control.c
import module java.base;

public class ThreadControl {
    static native void describe(Thread thread);
    static native void groups(ThreadGroup group);
    static native void stacks(Thread thread);
    static native void monitors(Thread thread, Object lock);
    static native void suspendList(boolean suspend, Thread[] threads);
    static native void suspendVirtual(boolean suspend, Thread except);
    static native void setLocal(Thread thread, int value);
    static native void returnFrom(Thread thread, int value);
    static native void breakIn(String method);
    static native void stop(Thread thread, Throwable exception);
    static native void interrupt(Thread thread);
    static native void runAgent(Thread thread);
    static native void watch(Thread thread);
    static native void dumpData();

    static final Object LOCK = new Object(), OTHER = new Object();
    static volatile long spins;
    static volatile boolean done;

    public static void main(String[] args) throws Exception {
        groupsAndStates();
        for (Thread.Builder builder : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
            builder.name("worker");
            System.out.println("-- virtual " + (builder instanceof Thread.Builder.OfVirtual));
            waiting(builder);
            spinning(builder);
            breakingAfterPark(builder);
        }
        virtualThreads();
        suspendedInLine();
        stopping();
        Thread agent = new Thread("agent");
        runAgent(agent);
        agent.join();
        dumpData();
    }

    static void groupsAndStates() throws Exception {
        ThreadGroup group = new ThreadGroup("outer"), inner = new ThreadGroup(group, "inner");
        Thread sleeper = new Thread(group, () -> {
            try { Thread.sleep(100_000); } catch (InterruptedException e) { System.out.println("interrupted"); }
        }, "sleeper");
        describe(sleeper);
        sleeper.start();
        await(sleeper, Thread.State.TIMED_WAITING);
        describe(sleeper);
        groups(group);
        interrupt(sleeper);
        sleeper.join();
        describe(sleeper);
        stacks(sleeper);
        Reference.reachabilityFence(inner);
    }

    static void waitInside() {
        synchronized (OTHER) { waitOnLock(); }
    }

    static void waitOnLock() {
        synchronized (LOCK) {
            try { LOCK.wait(50_000); } catch (InterruptedException e) { throw new AssertionError(e); }
        }
    }

    static void waiting(Thread.Builder builder) throws Exception {
        Thread thread = builder.unstarted(ThreadControl::waitInside);
        watch(thread);
        synchronized (LOCK) {
            thread.start();
            await(thread, Thread.State.BLOCKED);
            Thread.sleep(50);
            describe(thread);
            stacks(thread);
            monitors(thread, LOCK);
        }
        await(thread, Thread.State.TIMED_WAITING);
        describe(thread);
        synchronized (LOCK) {
            monitors(thread, LOCK);
            LOCK.notify();
        }
        thread.join();
        watch(null);
    }

    static int spin(int limit) {
        while (limit != 0) spins++;
        return 1;
    }

    static void awaitSpins() throws InterruptedException {
        for (long goal = spins + 3_000_000; spins < goal; ) Thread.sleep(2);
    }

    // Nothing but a debugger can end these loops.
    static void spinning(Thread.Builder builder) throws Exception {
        int[] results = new int[2];
        Thread thread = builder.start(() -> { results[0] = spin(1); results[1] = spin(1); });
        Thread[] list = {thread, new Thread()};
        for (boolean returns : new boolean[] {false, true}) {
            awaitSpins();
            suspendList(true, list);
            describe(thread);
            // HotSpot lets only an event change a local of a virtual thread.
            if (returns || thread.isVirtual()) returnFrom(thread, 9);
            else setLocal(thread, 0);
            suspendList(false, list);
        }
        thread.join();
        System.out.println("spun " + Arrays.toString(results));
    }

    static int afterPark(boolean parks) {
        while (parks && !done) LockSupport.park();
        return 5;
    }

    // The frame is compiled, and for a virtual thread frozen, when the breakpoint is set.
    static void breakingAfterPark(Thread.Builder builder) throws Exception {
        done = false;
        Thread thread = builder.start(() -> {
            for (int i = 0; i <= 500; i++) afterPark(i == 500);
        });
        await(thread, Thread.State.WAITING);
        breakIn("afterPark");
        done = true;
        LockSupport.unpark(thread);
        thread.join();
    }

    static void virtualThreads() throws Exception {
        AtomicInteger finished = new AtomicInteger();
        CountDownLatch go = new CountDownLatch(1);
        Runnable task = () -> {
            try { go.await(); } catch (InterruptedException e) { throw new AssertionError(e); }
            finished.incrementAndGet();
        };
        Thread free = Thread.ofVirtual().name("free").start(task);
        await(free, Thread.State.WAITING);
        Thread held = Thread.ofVirtual().name("held").start(task);
        await(held, Thread.State.WAITING);
        suspendVirtual(true, free);
        describe(held);
        describe(free);
        go.countDown();
        free.join();
        Thread.sleep(30);
        System.out.println("finished " + finished);
        suspendVirtual(false, null);
        held.join();
        System.out.println("finished " + finished);
    }

    // The first in the line is woken for the monitor, and cannot come.
    static void suspendedInLine() throws Exception {
        Object lock = new Object();
        List<String> order = new CopyOnWriteArrayList<>();
        Thread[] line = new Thread[3];
        synchronized (lock) {
            for (int i = 0; i < line.length; i++) {
                line[i] = Thread.ofVirtual().name(i == 0 ? "suspended" : "other").start(() -> {
                    synchronized (lock) { order.add(Thread.currentThread().getName()); }
                });
                await(line[i], Thread.State.BLOCKED);
            }
            suspendList(true, new Thread[] {line[0], line[0]});
        }
        // HotSpot may keep the others waiting.
        boolean passed = System.getProperty("java.vm.name").startsWith("OpenJDK")
                || line[1].join(Duration.ofMinutes(1)) && line[2].join(Duration.ofMinutes(1));
        System.out.println("the others passed " + passed + ", it entered " + order.contains("suspended"));
        suspendList(false, new Thread[] {line[0], line[0]});
        for (Thread thread : line) thread.join();
        System.out.println("entered " + order.size());
    }

    static void stopping() throws Exception {
        for (Runnable task : List.<Runnable>of(() -> spin(1), () -> { while (true) LockSupport.park(); })) {
            Thread thread = Thread.ofPlatform().start(() -> {
                try { task.run(); } catch (ArithmeticException e) { System.out.println("stopped by " + e); }
            });
            Thread.sleep(100);
            stop(thread, new ArithmeticException("from outside"));
            thread.join();
        }
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }
}
