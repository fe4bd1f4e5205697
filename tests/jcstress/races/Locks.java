// Monitors exclude, publish and wake.
package races;

import static org.openjdk.jcstress.annotations.Expect.*;

import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

public class Locks {
    @JCStressTest @State
    @Outcome(id = {"1, 2", "2, 1"}, expect = ACCEPTABLE)
    public static class MethodAndBlockExclude {
        int count;
        synchronized int next() { return ++count; }
        @Actor public void one(II_Result r) { r.r1 = next(); }
        @Actor public void two(II_Result r) { synchronized (this) { r.r2 = ++count; } }
    }

    // The inner exit must not let the other in.
    @JCStressTest @State
    @Outcome(id = {"0, 0", "1, 1"}, expect = ACCEPTABLE)
    public static class Recursion {
        final Object other = new Object();
        int x, y;
        @Actor public synchronized void writer() {
            synchronized (other) { synchronized (this) { x = 1; } }
            y = 1;
        }
        @Actor public synchronized void reader(II_Result r) { r.r1 = x; r.r2 = y; }
    }

    // The holder allocates, so that the other has to queue, and the lock may move meanwhile.
    @JCStressTest @State
    @Outcome(id = "40", expect = ACCEPTABLE)
    public static class HeldAcrossCollections {
        byte[] grown = new byte[0];
        synchronized void grow() { for (int i = 0; i < 20; i++) grown = java.util.Arrays.copyOf(grown, grown.length + 1); }
        @Actor public void one() { grow(); }
        @Actor public void two() { grow(); }
        @Arbiter public void result(I_Result r) { r.r1 = grown.length; }
    }

    // A lock on a new object may be dropped only until the object escapes.
    @JCStressTest @State
    @Outcome(id = {"-1", "2"}, expect = ACCEPTABLE)
    public static class EscapeWhileLocked {
        volatile int[] shared;
        @Actor public void writer() {
            int[] made = new int[1];
            synchronized (made) { made[0] = 1; shared = made; made[0] = 2; }
        }
        @Actor public void reader(I_Result r) {
            int[] seen = shared;
            if (seen == null) r.r1 = -1;
            else synchronized (seen) { r.r1 = seen[0]; }
        }
    }

    @JCStressTest @State
    @Outcome(id = "1", expect = ACCEPTABLE)
    public static class NoLostNotification {
        int data;
        @Actor public synchronized void notifier() { data = 1; notify(); }
        @Actor public synchronized void waiter(I_Result r) {
            try {
                while (data == 0) wait();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            r.r1 = data;
        }
    }

    @JCStressTest(Mode.Termination) @State
    @Outcome(id = "TERMINATED", expect = ACCEPTABLE)
    public static class LoopSeesStoreUnderLock {
        boolean done;
        synchronized boolean isDone() { return done; }
        @Actor public void spinner() { while (!isDone()) {} }
        @Signal public synchronized void signal() { done = true; }
    }
}
