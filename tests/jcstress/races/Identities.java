// The header holds the hash state, the lock and the collector's bits, and each may change at once.
package races;

import static org.openjdk.jcstress.annotations.Expect.*;

import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

public class Identities {
    static volatile Object sink;

    static int hashAfterAllocating(Object object) {
        sink = new byte[200];
        return System.identityHashCode(object);
    }

    @JCStressTest @State
    @Outcome(id = "true, true", expect = ACCEPTABLE)
    public static class FirstHashes {
        // One has room for its hash in its padding, and the other grows when it moves.
        final Object roomy = new Object(), full = new int[2];
        int[] first, second;
        @Actor public void one() { first = new int[] {hashAfterAllocating(roomy), full.hashCode()}; }
        @Actor public void two() { second = new int[] {roomy.hashCode(), hashAfterAllocating(full)}; }
        @Arbiter public void result(ZZ_Result r) {
            r.r1 = first[0] == second[0] && first[0] == roomy.hashCode();
            r.r2 = first[1] == second[1] && first[1] == full.hashCode();
        }
    }

    @JCStressTest @State
    @Outcome(id = "true, 2", expect = ACCEPTABLE)
    public static class HashWhileLocked {
        int hash, count;
        @Actor public void locker() { synchronized (this) { count++; } }
        @Actor public void hasher() { hash = hashCode(); synchronized (this) { count++; } }
        @Arbiter public synchronized void result(ZI_Result r) { r.r1 = hash == hashAfterAllocating(this); r.r2 = count; }
    }

    // A store must not land in an outdated copy.
    @JCStressTest @State
    @Outcome(id = "true, 1, 2", expect = ACCEPTABLE)
    public static class OneCopyOfEachObject {
        final int[] target = new int[2];
        final Object[] firstWay = {target};
        final java.lang.ref.WeakReference<int[]> secondWay = new java.lang.ref.WeakReference<>(target);
        @Actor public void one() { sink = new byte[200]; ((int[]) firstWay[0])[0] = 1; }
        @Actor public void two(ZII_Result r) { int[] seen = secondWay.get(); seen[1] = 2; r.r1 = seen == firstWay[0]; }
        @Arbiter public void result(ZII_Result r) { r.r2 = target[0]; r.r3 = target[1]; }
    }

    @JCStressTest @State
    @Outcome(id = "true", expect = ACCEPTABLE)
    public static class Interning {
        final String text = Integer.toString(hashCode());
        String first, second;
        @Actor public void one() { first = new String(text).intern(); }
        @Actor public void two() { second = new String(text).intern(); }
        @Arbiter public void result(Z_Result r) { r.r1 = first == second; }
    }
}
