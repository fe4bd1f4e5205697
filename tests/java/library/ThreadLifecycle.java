// Threads start, change state, are interrupted and end as the library specifies.
import module java.base;

public class ThreadLifecycle {
    interface Action { void run() throws Exception; }

    static final Object LOCK = new Object();

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        System.out.println(main.getName() + " " + main.getPriority() + " " + main.getThreadGroup() + " in "
            + main.getThreadGroup().getParent() + " " + main.getState());

        interruptWhile("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        interruptWhile("wait", Thread.State.WAITING, () -> { synchronized (LOCK) { LOCK.wait(); } });
        interruptWhile("timed wait", Thread.State.TIMED_WAITING, () -> { synchronized (LOCK) { LOCK.wait(Long.MAX_VALUE); } });
        interruptWhile("join", Thread.State.WAITING, main::join);
        interruptWhile("park", Thread.State.WAITING, () -> untilInterrupted(LockSupport::park));
        interruptWhile("parkNanos", Thread.State.TIMED_WAITING, () -> untilInterrupted(() -> LockSupport.parkNanos(Long.MAX_VALUE)));
        interruptWhile("parkUntil", Thread.State.TIMED_WAITING, () -> untilInterrupted(() -> LockSupport.parkUntil(Long.MAX_VALUE)));

        main.interrupt();
        LockSupport.park();
        attempt("sleep(0) when interrupted", () -> Thread.sleep(0));
        attempt("sleep(-1)", () -> Thread.sleep(-1));
        attempt("wait(-1)", () -> { synchronized (LOCK) { LOCK.wait(-1); } });
        attempt("holdsLock(null)", () -> Thread.holdsLock(null));
        attempt("a deadline in the past", () -> LockSupport.parkUntil(-5));
        attempt("a permit survives a sleep", () -> {
            LockSupport.unpark(main);
            Thread.sleep(1);
            LockSupport.park();
        });
        long start = System.nanoTime();
        LockSupport.unpark(main);
        Thread.sleep(30);
        System.out.println("unpark does not end a sleep: " + (System.nanoTime() - start >= 30_000_000));

        Thread early = new Thread(() -> attempt("interrupted before its start", () -> Thread.sleep(60_000)));
        early.interrupt();
        runToEnd(early);
        System.out.println("ended: " + early.getState() + " " + early.isAlive() + " " + early.getThreadGroup() + " " + early.getStackTrace().length);
        attempt("second start", early::start);

        Thread failing = new Thread(() -> { throw new IllegalStateException("oops"); }, "failing");
        failing.setUncaughtExceptionHandler((thread, e) -> {
            System.out.println("uncaught in " + thread.getName() + ", alive " + thread.isAlive() + ": " + e);
            throw new AssertionError("the handler fails too");
        });
        runToEnd(failing);

        runToEnd(new Thread(null, () -> System.out.println("tiny stack: " + depth(100)), "tiny", 1));
        runToEnd(new Thread(null, () -> System.out.println("large stack: " + depth(200_000)), "large", 64 << 20));
        runToEnd(Thread.ofVirtual().unstarted(() -> System.out.println("virtual: " + Thread.currentThread().isVirtual()
            + ", listed " + Thread.getAllStackTraces().containsKey(Thread.currentThread()))));

        Thread blocked = new Thread(() -> { synchronized (LOCK) {} }, "blocked");
        synchronized (LOCK) {
            blocked.start();
            await(blocked, Thread.State.BLOCKED);
            System.out.println("all traces: " + Thread.getAllStackTraces().get(blocked)[0].getMethodName());
        }
        blocked.join();

        Set<Long> ids = ConcurrentHashMap.newKeySet();
        for (int i = 0; i < 200; i++) runToEnd(new Thread(() -> ids.add(Thread.currentThread().threadId())));
        System.out.println("distinct ids: " + ids.size() + " " + ids.contains(main.threadId()));

        ScopedValue<String> value = ScopedValue.newInstance();
        ScopedValue.where(value, "outer").run(() -> {
            attempt("overflow inside bindings", () -> rebindForEver(value));
            System.out.println("binding afterwards: " + value.get());
        });
    }

    static void rebindForEver(ScopedValue<String> value) {
        ScopedValue.where(value, "inner").run(() -> {
            value.get();
            rebindForEver(value);
        });
    }

    static int depth(int calls) { return calls == 0 ? 0 : depth(calls - 1) + 1; }

    static void untilInterrupted(Runnable park) {
        while (!Thread.currentThread().isInterrupted()) park.run();
    }

    static void interruptWhile(String name, Thread.State state, Action action) throws Exception {
        Thread thread = new Thread(() -> attempt(name, action));
        thread.start();
        await(thread, state);
        thread.interrupt();
        thread.join();
    }

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    static void runToEnd(Thread thread) throws InterruptedException {
        thread.start();
        thread.join();
    }

    static void attempt(String name, Action action) {
        String outcome = "returned";
        try {
            action.run();
        } catch (Exception | StackOverflowError e) {
            outcome = e.toString();
        }
        System.out.println(name + ": " + outcome + ", flag " + Thread.interrupted());
    }
}
