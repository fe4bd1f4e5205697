// The modes of var handles, the fences, and atomic updates.
package races;

import static org.openjdk.jcstress.annotations.Expect.*;

import java.lang.invoke.*;
import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

public class AccessModes {
    static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);
    static final VarHandle OBJECTS = MethodHandles.arrayElementVarHandle(Object[].class);

    @JCStressTest @State
    @Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE)
    public static class VolatileAndFullFence {
        final int[] flags = new int[2];
        @Actor public void one(II_Result r) { INTS.setVolatile(flags, 0, 1); r.r1 = (int) INTS.getVolatile(flags, 1); }
        @Actor public void two(II_Result r) { INTS.setOpaque(flags, 1, 1); VarHandle.fullFence(); r.r2 = (int) INTS.getOpaque(flags, 0); }
    }

    // Without the fence, the loads may come first.
    @JCStressTest @State
    @Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE)
    @Outcome(id = "0, 0", expect = ACCEPTABLE_INTERESTING)
    public static class ReleaseMayPassLaterLoad {
        final int[] flags = new int[2];
        @Actor public void one(II_Result r) { INTS.setRelease(flags, 0, 1); r.r1 = (int) INTS.getAcquire(flags, 1); }
        @Actor public void two(II_Result r) { INTS.setRelease(flags, 1, 1); r.r2 = (int) INTS.getAcquire(flags, 0); }
    }

    @JCStressTest @State
    @Outcome(id = {"0, 0", "0, 1", "0, 2", "1, 1", "1, 2"}, expect = ACCEPTABLE)
    public static class ReleaseAndAcquire {
        final int[] ready = new int[1];
        int data, before;
        @Actor public void writer() { data = 1; INTS.setRelease(ready, 0, 1); data = 2; }
        @Actor public void reader(II_Result r) {
            int first = data, flag = (int) INTS.getAcquire(ready, 0), second = data;
            before = first;
            r.r1 = flag;
            r.r2 = second;
        }
    }

    @JCStressTest @State
    @Outcome(id = {"0, 0", "0, 1", "0, 2", "1, 1", "1, 2"}, expect = ACCEPTABLE)
    public static class HalfFences {
        int ready, data, before;
        @Actor public void writer() { data = 1; VarHandle.releaseFence(); ready = 1; data = 2; }
        @Actor public void reader(II_Result r) {
            int first = data, flag = ready;
            VarHandle.acquireFence();
            int second = data;
            before = first;
            r.r1 = flag;
            r.r2 = second;
        }
    }

    @JCStressTest(Mode.Termination) @State
    @Outcome(id = "TERMINATED", expect = ACCEPTABLE)
    public static class LoopSeesOpaqueStore {
        final int[] done = new int[1];
        @Actor public void spinner() { while ((int) INTS.getOpaque(done, 0) == 0) {} }
        @Signal public void signal() { INTS.setOpaque(done, 0, 1); }
    }

    @JCStressTest @State
    @Outcome(id = "1, 2, 1, 1", expect = ACCEPTABLE)
    public static class NeighbouringBytes {
        final byte[] bytes = new byte[4];
        @Actor public void one() { bytes[0] = 1; BYTES.getAndAdd(bytes, 1, (byte) 1); BYTES.getAndBitwiseOr(bytes, 2, (byte) 1); }
        @Actor public void two() { BYTES.getAndAdd(bytes, 1, (byte) 1); bytes[3] = 1; }
        @Arbiter public void result(BBBB_Result r) { r.r1 = bytes[0]; r.r2 = bytes[1]; r.r3 = bytes[2]; r.r4 = bytes[3]; }
    }

    // Neither a vectorized loop nor a copy may write back what lies beyond its range.
    @JCStressTest @State
    @Outcome(id = "37, 74", expect = ACCEPTABLE)
    public static class NeighbouringRanges {
        static final byte[] TWOS = "\2".repeat(37).getBytes();
        final byte[] bytes = new byte[74];
        int half = 37;
        @Actor public void one() { for (int i = 0; i < half; i++) bytes[i]++; }
        @Actor public void two() { System.arraycopy(TWOS, 0, bytes, half, half); }
        @Arbiter public void result(II_Result r) {
            r.r1 = r.r2 = 0;
            for (int i = 0; i < half; i++) { r.r1 += bytes[i]; r.r2 += bytes[half + i]; }
        }
    }

    // Exactly one wins, even if the expected object has just been moved.
    @JCStressTest @State
    @Outcome(id = {"true, false", "false, true"}, expect = ACCEPTABLE)
    public static class CompareAndSetOfReferences {
        final Object expected = new Object();
        final Object[] slot = {expected};
        @Actor public void one(ZZ_Result r) { r.r1 = OBJECTS.compareAndSet(slot, 0, expected, new int[8]); }
        @Actor public void two(ZZ_Result r) { r.r2 = OBJECTS.compareAndExchange(slot, 0, expected, new long[8]) == expected; }
    }

    @JCStressTest @State
    @Outcome(id = {"1, 2, 3", "3, 1, 2"}, expect = ACCEPTABLE)
    public static class SwapsLoseNothing {
        final Object[] slot = {new int[1]};
        @Actor public void one(III_Result r) { r.r1 = ((int[]) OBJECTS.getAndSet(slot, 0, new int[2])).length; }
        @Actor public void two(III_Result r) { r.r2 = ((int[]) OBJECTS.getAndSet(slot, 0, new int[3])).length; }
        @Arbiter public void result(III_Result r) { r.r3 = ((int[]) slot[0]).length; }
    }
}
