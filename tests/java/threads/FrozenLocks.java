// The locks of a virtual thread's older frames stay frozen with them while it runs. It owns them all the same.
// flags: -Djdk.virtualThreadScheduler.parallelism=2 --enable-native-access=ALL-UNNAMED
// native: frozen_locks.c
import module java.base;

public class FrozenLocks {
    static final int DEPTH = 70;
    static volatile Object garbage;
    static volatile boolean hasEntered;

    interface Probe {
        Object apply(Object[] locks) throws Exception;
    }

    static native void enter(Object lock);
    static native void exit(Object lock);

    static void disturb() {
        garbage = new byte[10_000];
        Thread.yield();
    }

    /** The oldest frames' locks come first. Some frames hold none, some two, and some one that an older frame has. */
    static Object descend(Object[] locks, int level, Probe probe) throws Exception {
        if (level == DEPTH) {
            disturb();
            disturb();
            return probe.apply(locks);
        }
        if (level % 7 == 3) return descend(locks, level + 1, probe);
        Object result;
        synchronized (locks[level]) {
            if (level % 5 == 4) {
                synchronized (locks[level / 10 * 7]) {
                    result = descend(locks, level + 1, probe);
                }
            } else {
                result = descend(locks, level + 1, probe);
            }
            if (level % 16 == 0) disturb();
            if (!Thread.holdsLock(locks[level])) throw new AssertionError(level);
        }
        if (Thread.holdsLock(locks[level])) throw new AssertionError(level);
        return result;
    }

    static long held(Object[] locks) { return Stream.of(locks).filter(Thread::holdsLock).count(); }

    static void run(String name, Probe probe) throws Exception {
        Object[] locks = Stream.generate(Object::new).limit(DEPTH).toArray();
        var task = new FutureTask<>(() -> {
            try {
                return descend(locks, 0, probe) + ", then " + held(locks);
            } catch (IllegalStateException thrown) {
                return thrown.getMessage() + ", then " + held(locks);
            }
        });
        Thread.startVirtualThread(task);
        System.out.println(name + ": " + task.get());
        for (Object lock : locks) {
            synchronized (lock) {
                lock.notify();
            }
        }
    }

    static Object entersAgain(Object[] locks) {
        for (Object lock : List.of(locks[0], locks[30], locks[3])) {
            synchronized (lock) {
                disturb();
            }
        }
        return held(locks);
    }

    static Object waitsOnTheOldest(Object[] locks) throws InterruptedException {
        hasEntered = false;
        Thread.ofPlatform().start(() -> {
            synchronized (locks[0]) {
                hasEntered = true;
                locks[0].notify();
            }
        });
        while (!hasEntered) locks[0].wait();
        return held(locks);
    }

    static Object keepsOthersOut(Object[] locks) {
        Thread other = Thread.ofPlatform().start(() -> {
            synchronized (locks[1]) {
                garbage = locks;
            }
        });
        while (other.getState() != Thread.State.BLOCKED && other.isAlive()) disturb();
        return other.getState();
    }

    static Object isLookedAt(Object[] locks) throws InterruptedException {
        Thread target = Thread.currentThread(), other = Thread.ofPlatform().start(target::getStackTrace);
        while (other.isAlive()) Thread.onSpinWait();
        long before = held(locks);
        disturb();
        return before + " and " + held(locks);
    }

    static Object locksFromC(Object[] locks) {
        enter(locks[2]);
        exit(locks[2]);
        disturb();
        return held(locks);
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("frozen_locks");
        for (int round = 0; round < 2; round++) {
            run("holds", FrozenLocks::held);
            run("collects", locks -> { System.gc(); return held(locks); });
            run("throws", locks -> { throw new IllegalStateException("thrown"); });
            run("enters again", FrozenLocks::entersAgain);
            run("waits on the oldest", FrozenLocks::waitsOnTheOldest);
            run("keeps others out", FrozenLocks::keepsOthersOut);
            run("is looked at", FrozenLocks::isLookedAt);
            run("locks from C", FrozenLocks::locksFromC);
            run("goes deeper", outer -> descend(Stream.generate(Object::new).limit(DEPTH).toArray(), 0, inner -> held(outer) + held(inner)));
            // The second round has optimized frames.
            Object[] locks = Stream.generate(Object::new).limit(DEPTH).toArray();
            for (int i = 0; round == 0 && i < 200; i++) descend(locks, 0, _ -> 0);
        }
    }
}
