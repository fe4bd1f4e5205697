// The library's internal continuations, which generator libraries use directly.
// flags: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED -esa
import module java.base;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

public class Continuations {
    static final ContinuationScope OUTER = new ContinuationScope("outer"), INNER = new ContinuationScope("inner");
    static long produced;

    static class YieldsWhileInitialising { static final String OUTCOME = tryYield(OUTER); }

    public static void main(String[] args) throws Exception {
        Continuation generator = new Continuation(OUTER, () -> walk(14, 1));
        long sum = 0;
        for (generator.run(); !generator.isDone(); generator.run()) sum = sum * 31 + produced;
        System.out.println("generated " + sum);

        Continuation nested = new Continuation(OUTER, () -> {
            Continuation inner = new Continuation(INNER, Continuations::yieldToBoth);
            while (!inner.isDone()) {
                inner.run();
                System.out.println("back in the outer one");
            }
        });
        while (!nested.isDone()) {
            nested.run();
            System.out.println("back in main: " + (nested.isDone() ? "done" : ownFrames(nested.getStackTrace())));
        }

        Continuation pinned = new Continuation(OUTER, () -> {
            synchronized (OUTER) { System.out.println("with a monitor: " + tryYield(OUTER)); }
            System.out.println("in an initialiser: " + YieldsWhileInitialising.OUTCOME);
            Continuation.pin();
            System.out.println("pinned: " + tryYield(OUTER));
            Continuation.unpin();
            System.out.println("unpinned: " + tryYield(OUTER));
            try {
                Continuation.unpin();
            } catch (IllegalStateException e) {
                System.out.println("unpinned twice: " + e.getClass());
            }
        });
        while (!pinned.isDone()) pinned.run();

        Continuation failing = new Continuation(OUTER, () -> {
            Continuation.yield(OUTER);
            throw new ArithmeticException("inside");
        });
        failing.run();
        try {
            failing.run();
        } catch (ArithmeticException e) {
            System.out.println(e + " " + ownFrames(e.getStackTrace()) + ", done " + failing.isDone());
        }

        // Its frames note the depth of the lock stack, which differs at each resumption.
        Continuation locking = new Continuation(OUTER, () -> {
            for (int i = 0; i < 4; i++) {
                synchronized (INNER) { Continuation.yield(OUTER); }
            }
        });
        for (int depth = 0; !locking.isDone(); depth = (depth + 2) % 3) runHolding(depth, locking);
        System.out.println("resumed under other locks: " + Thread.holdsLock(INNER));

        WeakReference<Object> local = abandon();
        System.gc();
        System.out.println("an abandoned continuation's local: " + local.get());
    }

    static void walk(int depth, long node) {
        if (depth == 0) return;
        double[] kept = {node};
        walk(depth - 1, 2 * node);
        produced = node;
        Continuation.yield(OUTER);
        walk(depth - 1, 2 * (long) kept[0] + 1);
    }

    static void yieldToBoth() {
        Continuation.yield(INNER);
        Continuation.yield(OUTER);
        System.out.println("the inner one ends");
    }

    static String tryYield(ContinuationScope scope) {
        try {
            return "yielded " + Continuation.yield(scope);
        } catch (IllegalStateException e) {
            return e.getMessage();
        }
    }

    static void runHolding(int locks, Continuation continuation) {
        if (locks == 0) {
            continuation.run();
        } else {
            synchronized (new Object()) { runHolding(locks - 1, continuation); }
        }
    }

    static WeakReference<Object> abandon() {
        AtomicReference<WeakReference<Object>> weak = new AtomicReference<>();
        Continuation continuation = new Continuation(OUTER, () -> {
            Object local = new StringBuilder("kept");
            weak.set(new WeakReference<>(local));
            Continuation.yield(OUTER);
            Reference.reachabilityFence(local);
        });
        continuation.run();
        System.gc();
        System.out.println("a suspended continuation's local: " + weak.get().get());
        Reference.reachabilityFence(continuation);
        return weak.get();
    }

    static List<String> ownFrames(StackTraceElement[] trace) {
        return Stream.of(trace).filter(frame -> frame.getModuleName() == null).map(StackTraceElement::getMethodName).toList();
    }
}
