// Vectors and masks that live without their objects: across deoptimizations, calls, collections and locks, in more
// variables than there are registers, and up to where they escape.
// flags: --add-modules=jdk.incubator.vector -Xbatch -XX:CompileThresholdScaling=0.02
// flags: -XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockExperimentalVMOptions -XX:-EnableVectorSupport -XX:OptimizeOnly=optimized
// flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,VectorValues::call
import static jdk.incubator.vector.VectorOperators.*;

import java.util.*;
import jdk.incubator.vector.*;

public class VectorValues {
    static final VectorSpecies<Integer> INTS = IntVector.SPECIES_256;
    static final VectorSpecies<Double> DOUBLES = DoubleVector.SPECIES_512;
    static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_64;
    static final int[] DATA = new Random(1).ints(64, -100, 100).toArray();
    static final int[][] ROWS = new int[4][];
    static final Object LOCK = new Object();
    static Object kept;

    static double call(int i) {
        if (i < 0) throw new IllegalStateException();
        return Math.sqrt(i + 0.5) + "0123456789012345678901234567890123456789".repeat(2).indexOf('9');
    }

    // The branch is first taken in optimized code, where nothing has needed an object.
    static String optimizedUntilDeoptimized(int at) {
        IntVector sum = IntVector.zero(INTS), constant = IntVector.broadcast(INTS, 7);
        DoubleVector wide = DoubleVector.broadcast(DOUBLES, 0.5).addIndex(1);
        VectorMask<Integer> seen = INTS.maskAll(false), all = INTS.maskAll(true);
        for (int i = 0; i < DATA.length; i += 8) {
            IntVector values = IntVector.fromArray(INTS, DATA, i);
            ByteVector narrow = (ByteVector) values.castShape(BYTES, 0);
            VectorShuffle<Integer> order = values.toShuffle();
            seen = seen.xor(values.lt(0));
            sum = sum.add(values, seen);
            wide = wide.mul(1.5);
            if (i == at) return sum + " " + constant + " " + wide + " " + seen + " " + all + " " + narrow + " " + order;
        }
        return null;
    }

    // Each trip passes the values round, which makes cycles of moves among registers and slots.
    static int optimizedRotation(int trips) {
        IntVector a = IntVector.fromArray(INTS, DATA, 0), b = a.add(1), c = a.add(2), d = a.add(3), e = a.add(4), f = a.add(5),
            g = a.add(6), h = a.add(7), j = a.mul(2), k = a.mul(3), l = a.mul(4), m = a.mul(5), n = a.mul(6), o = a.mul(7),
            p = a.mul(8), q = a.mul(9), r = a.neg(), s = a.abs(), t = a.not();
        double x = 1, y = 2;
        for (int i = 0; i < trips; i++) {
            IntVector first = a;
            a = b; b = c; c = d; d = e; e = f; f = g; g = h; h = j; j = k; k = l; l = m; m = n; n = o; o = p; p = q; q = r;
            r = s; s = t; t = first;
            double old = x;
            x = y;
            y = old;
        }
        return a.sub(b).mul(c).add(d).sub(e).mul(f).add(g).sub(h).mul(j).add(k).sub(l).mul(m).add(n).sub(o).mul(p).add(q).sub(r)
            .mul(s).add(t).reduceLanes(XOR) + (int) (10 * x + y);
    }

    // Allocations, barriers and locks have slow paths, and a call keeps no register.
    static IntVector optimizedAcrossStubs(int trips) {
        IntVector sum = IntVector.zero(INTS).addIndex(3);
        DoubleVector wide = DoubleVector.zero(DOUBLES).addIndex(1);
        for (int i = 0; i < trips; i++) {
            ROWS[i & 3] = new int[8 + (i & 1) * 3000];
            sum.intoArray(ROWS[i & 3], 0);
            synchronized (LOCK) {
                sum = sum.add(IntVector.fromArray(INTS, ROWS[i + 1 & 3], 0)).lanewise(LSHR, 1);
            }
            wide = wide.add(i % 5 == 0 ? call(i) : 1);
        }
        return sum.add((int) wide.lane(7));
    }

    static int optimizedIntoHandler(int argument) {
        IntVector values = IntVector.fromArray(INTS, DATA, 8).mul(argument);
        try {
            call(argument);
            values = values.add(1);
            call(argument - 1);
        } catch (IllegalStateException e) {
            return values.reduceLanes(MAX);
        }
        return values.reduceLanes(MIN);
    }

    static Object optimizedWithOtherOrigins(IntVector start, int change) {
        IntVector current = start, previous = null;
        for (int i = 0; i < 6; i++) {
            if (i == 4) previous = current;
            current = i == change ? IntVector.broadcast(IntVector.SPECIES_128, i) : current.add(i);
            if (i == 3) kept = current;
        }
        return previous.toString() + current + kept;
    }

    static long optimizedInItsLoop(int trips) {
        IntVector sum = IntVector.zero(INTS);
        for (int i = 0; i < trips; i++) {
            for (int k = 0; k < DATA.length; k += 8) sum = sum.add(IntVector.fromArray(INTS, DATA, k)).lanewise(ROL, 1);
        }
        return sum.reduceLanesToLong(ADD);
    }

    // The library finds its functions by what the processor is said to have. Their last bit may differ from Math's.
    static long optimizedTranscendental(int round) {
        FloatVector x = FloatVector.broadcast(FloatVector.SPECIES_PREFERRED, round % 4).addIndex(1);
        DoubleVector y = DoubleVector.broadcast(DoubleVector.SPECIES_128, round % 3).addIndex(1);
        return Math.round(x.lanewise(SIN).lanewise(ATAN2, x).add(x).lane(3) * 100) + Math.round(y.lanewise(EXP).add(y).lane(1) * 1000);
    }

    public static void main(String[] arguments) {
        Arrays.setAll(ROWS, i -> new int[8]);
        long hash = 0;
        for (int round = 0; round < 160; round++) {
            hash = hash * 31 + Objects.hashCode(optimizedUntilDeoptimized(-1)) + optimizedRotation(round % 23);
            hash = hash * 31 + optimizedAcrossStubs(round % 12).lane(round & 7) + optimizedIntoHandler(round % 9 - 1);
            hash = hash * 31 + optimizedWithOtherOrigins(IntVector.broadcast(INTS, round), -1).hashCode();
            hash = hash * 31 + optimizedTranscendental(round);
        }
        System.out.println(hash);
        System.out.println(optimizedUntilDeoptimized(24));
        System.out.println(optimizedWithOtherOrigins(IntVector.zero(INTS), 2));
        System.out.println(optimizedWithOtherOrigins(IntVector.zero(IntVector.SPECIES_64), -1));
        System.out.println(optimizedInItsLoop(9000));
    }
}
