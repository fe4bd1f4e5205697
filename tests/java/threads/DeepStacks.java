// Only the newest frames of a deep stack are thawed, or brought up to date, before a thread goes on.
// The others must be whole when they are returned to, thrown through or looked at.
// flags: -Djdk.virtualThreadScheduler.parallelism=2
import module java.base;

public class DeepStacks {
    static final int DEPTH = 150;
    static final ScopedValue<String> NAME = ScopedValue.newInstance();
    static volatile Object garbage;
    static volatile boolean isSpinning, hasLooked;

    /** Each level has an object of its own; some hold its lock, some catch, and some yield on the way back. */
    static long descend(int depth, long a, double b, int c, int d, int e, LongSupplier atBottom) {
        if (depth == 0) return atBottom.getAsLong();
        long[] own = {depth * 31L + a};
        long result;
        if (depth % 37 == 0) {
            synchronized (own) {
                result = descend(depth - 1, a + 1, b * 1.01, d, e, c, atBottom);
                if (!Thread.holdsLock(own)) throw new AssertionError(depth);
            }
        } else if (depth == 120) {
            try {
                result = descend(depth - 1, a + 1, b, d, e, c, atBottom);
            } catch (IllegalStateException thrown) {
                result = thrown.getMessage().length();
            }
        } else {
            result = descend(depth - 1, a + 1, b + 1, d, e, c, atBottom);
        }
        if (depth % 50 == 0) disturb();
        return result * 3 + own[0] + (long) b + c;
    }

    static void disturb() {
        garbage = new byte[20_000];
        Thread.yield();
    }

    static long levels(StackTraceElement[] trace) {
        return Stream.of(trace).filter(frame -> frame.getMethodName().equals("descend")).count();
    }

    static void run(String name, LongSupplier atBottom) throws Exception {
        for (Thread.Builder builder : List.of(Thread.ofVirtual(), Thread.ofPlatform())) {
            var task = new FutureTask<>(() -> ScopedValue.where(NAME, name).call(() -> descend(DEPTH, 1, 2, 3, 4, 5, () -> {
                disturb();
                disturb();
                return atBottom.getAsLong() + NAME.get().length();
            })));
            builder.start(task);
            System.out.println(name + " " + task.get());
        }
    }

    static long lookedAtByAnother() {
        Thread target = Thread.currentThread();
        long[] seen = new long[1];
        hasLooked = false;
        Thread.ofPlatform().start(() -> {
            seen[0] = levels(target.getStackTrace());
            hasLooked = true;
        });
        while (!hasLooked) Thread.onSpinWait();
        disturb();
        return seen[0];
    }

    static long waits() {
        Object gate = new Object();
        synchronized (gate) {
            try {
                gate.wait(1);
            } catch (InterruptedException e) {
                return -1;
            }
        }
        return 1;
    }

    public static void main(String[] args) throws Exception {
        run("returns", () -> 7);
        run("throws", () -> { throw new IllegalStateException("from the bottom"); });
        run("traces", () -> levels(new Throwable().getStackTrace()));
        run("walks", () -> StackWalker.getInstance().walk(frames -> frames.filter(frame -> frame.getMethodName().equals("descend")).count()));
        run("is looked at", DeepStacks::lookedAtByAnother);
        run("collects", () -> { System.gc(); return 1; });
        run("waits", DeepStacks::waits);
        run("goes deeper", () -> descend(DEPTH, 5, 4, 3, 2, 1, DeepStacks::waits));

        Thread parked = Thread.startVirtualThread(() -> descend(DEPTH, 1, 2, 3, 4, 5, () -> {
            disturb();
            LockSupport.park();
            return 0;
        }));
        while (parked.getState() != Thread.State.WAITING) Thread.sleep(1);
        System.out.println("parked " + levels(parked.getStackTrace()));
    }
}
