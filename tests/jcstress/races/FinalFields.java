// An object that is published by a race has its class, its length, zeros and its final fields.
package races;

import static org.openjdk.jcstress.annotations.Expect.*;

import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

public class FinalFields {
    static final class Holder {
        final int number;
        final int[] elements;
        Holder(int seed) { number = seed; elements = new int[] {0, seed}; }
    }

    @JCStressTest @State
    @Outcome(id = {"-1, -1", "7, 7"}, expect = ACCEPTABLE)
    public static class FieldsAndWhatTheyReach {
        int seed = 7;
        Holder holder;
        @Actor public void writer() { holder = new Holder(seed); }
        @Actor public void reader(II_Result r) {
            Holder seen = holder;
            r.r1 = seen == null ? -1 : seen.number;
            r.r2 = seen == null ? -1 : seen.elements[1];
        }
    }

    // The allocation can be put off until the object escapes.
    @JCStressTest @State
    @Outcome(id = {"-1", "14"}, expect = ACCEPTABLE)
    public static class EscapeOnOnePath {
        int seed = 7;
        Holder holder;
        @Actor public void writer() {
            Holder made = new Holder(seed);
            if (made.number > 0) holder = made;
        }
        @Actor public void reader(I_Result r) {
            Holder seen = holder;
            r.r1 = seen == null ? -1 : seen.number + seen.elements[1];
        }
    }

    @JCStressTest @State
    @Outcome(id = {"null", "race 12345"}, expect = ACCEPTABLE)
    public static class Strings {
        int number = 12345;
        String text;
        @Actor public void writer() { text = "race " + number; }
        @Actor public void reader(L_Result r) { r.r1 = new StringBuilder().append(text).toString(); }
    }

    @JCStressTest @State
    @Outcome(id = {"-1, -1", "9, 0", "9, 5"}, expect = ACCEPTABLE)
    public static class ArraysStartWithZeros {
        long[] original = {5, 5, 5, 5, 5, 5, 5, 5, 5};
        Object copy;
        @Actor public void writer() { copy = original.clone(); }
        @Actor public void reader(IJ_Result r) {
            long[] seen = (long[]) copy;
            r.r1 = seen == null ? -1 : seen.length;
            r.r2 = seen == null ? -1 : seen[8];
        }
    }
}
