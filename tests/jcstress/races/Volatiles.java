// Volatile accesses are sequentially consistent, and order the plain ones around them.
package races;

import static org.openjdk.jcstress.annotations.Expect.*;

import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

public class Volatiles {
    @JCStressTest @State
    @Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE)
    public static class StoreThenLoad {
        volatile int x, y;
        @Actor public void one(II_Result r) { x = 1; r.r1 = y; }
        @Actor public void two(II_Result r) { y = 1; r.r2 = x; }
    }

    @JCStressTest @State
    @Outcome(id = {"false, true", "true, false", "true, true"}, expect = ACCEPTABLE)
    public static class StoreThenLoadOfOtherKinds {
        volatile Object x;
        volatile double y;
        @Actor public void one(ZZ_Result r) { x = new Object(); r.r1 = y != 0; }
        @Actor public void two(ZZ_Result r) { y = 1; r.r2 = x != null; }
    }

    // The first read must not stand in for the second.
    @JCStressTest @State
    @Outcome(id = {"0, 0, 0", "0, 0, 1", "0, 1, 1", "1, 0, 1", "1, 1, 1", "1, 0, 0"}, expect = ACCEPTABLE)
    public static class Publication {
        int data;
        volatile int ready;
        @Actor public void writer() { data = 1; ready = 1; }
        @Actor public void reader(III_Result r) { int before = data, flag = ready, after = data; r.r1 = before; r.r2 = flag; r.r3 = after; }
    }

    // The first store is not dead.
    @JCStressTest @State
    @Outcome(id = {"0, 0", "0, 1", "0, 2", "1, 1", "1, 2"}, expect = ACCEPTABLE)
    public static class OverwrittenAfterPublication {
        int data;
        volatile int ready;
        @Actor public void writer() { data = 1; ready = 1; data = 2; }
        @Actor public void reader(II_Result r) { int flag = ready, seen = data; r.r1 = flag; r.r2 = seen; }
    }

    @JCStressTest @State
    @Outcome(id = {"0, 0", "0, -1", "-1, -1"}, expect = ACCEPTABLE)
    public static class LongsAreWholeAndCoherent {
        volatile long x;
        @Actor public void writer() { x = -1; }
        @Actor public void reader(JJ_Result r) { r.r1 = x; r.r2 = x; }
    }

    @JCStressTest(Mode.Termination) @State
    @Outcome(id = "TERMINATED", expect = ACCEPTABLE)
    public static class LoopSeesStore {
        volatile boolean done;
        @Actor public void spinner() { while (!done) {} }
        @Signal public void signal() { done = true; }
    }
}
