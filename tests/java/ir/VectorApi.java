// The Vector API becomes vector code, with no object or call left in a loop.
// flags: --add-modules=jdk.incubator.vector -XX:CompileThresholdScaling=0.05
import static jdk.incubator.vector.VectorOperators.*;

import java.lang.foreign.*;
import java.nio.ByteOrder;
import java.util.*;
import jdk.incubator.vector.*;

public class VectorApi {
    static final VectorSpecies<Integer> INTS = IntVector.SPECIES_128;
    static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_128;
    static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_128, WIDEST = ByteVector.SPECIES_PREFERRED;
    static final VectorShuffle<Integer> REVERSED = VectorShuffle.fromValues(INTS, 3, 2, 1, 0);

    // ir: intrinsic VectorSupport.load, VectorSupport.binaryOp, VectorSupport.fromBitsCoerced, VectorSupport.reductionCoerced
    // ir: mul floatx4 in loops; phi floatx4; 1 reduce; no new; no call
    // ir after dissolve_vector_boxes: removes box_vector
    static float dot(float[] a, float[] b) {
        FloatVector sum = FloatVector.zero(FLOATS);
        for (int i = 0; i < FLOATS.loopBound(a.length); i += FLOATS.length())
            sum = sum.add(FloatVector.fromArray(FLOATS, a, i).mul(FloatVector.fromArray(FLOATS, b, i)));
        return sum.reduceLanes(ADD);
    }

    // The loop is entered with an object and left with one.
    // ir with fma or asimd: intrinsic VectorSupport.ternaryOp; fma floatx4 in loops; 1 new outside loops; no new in loops; no call
    static FloatVector accumulate(FloatVector sum, float[] a) {
        for (int i = 0; i < a.length; i += 4) sum = FloatVector.fromArray(FLOATS, a, i).fma(sum, sum);
        return sum;
    }

    // ir: intrinsic VectorSupport.convert, VectorSupport.unaryOp, VectorSupport.broadcastInt, VectorSupport.store
    // ir: intrinsic VectorSupport.indexVector; convert intx4 in loops; store_vector in loops; no new; no call
    static void widen(MemorySegment from, int[] to) {
        for (int i = 0; i < to.length; i += 4) {
            ByteVector bytes = ByteVector.fromMemorySegment(BYTES, from, i, ByteOrder.LITTLE_ENDIAN);
            ((IntVector) bytes.convert(B2I, 0)).abs().lanewise(LSHL, 2).addIndex(1).intoArray(to, i);
        }
    }

    // ir: intrinsic VectorSupport.compare, VectorSupport.test, VectorSupport.maskReductionCoerced; no new; no call
    static int find(byte[] text, byte wanted) {
        for (int i = 0; i < text.length; i += WIDEST.length()) {
            VectorMask<Byte> found = ByteVector.fromArray(WIDEST, text, i).eq(wanted);
            if (found.anyTrue()) return i + found.firstTrue();
        }
        return -1;
    }

    // ir: intrinsic VectorSupport.rearrangeOp, VectorSupport.selectFromOp, VectorSupport.selectFromTwoVectorOp
    // ir: intrinsic VectorSupport.blend, VectorSupport.compressExpandOp, VectorSupport.extract, VectorSupport.insert
    // ir: permute; no new; no call
    static int moveLanes(int[] a) {
        IntVector x = IntVector.fromArray(INTS, a, 0), y = x.rearrange(REVERSED).withLane(1, 5);
        return x.selectFrom(y).selectFrom(x, y).blend(x, x.lt(y)).compress(y.lt(0)).lane(2);
    }

    // ir with avx2: intrinsic VectorSupport.loadMasked, VectorSupport.storeMasked, VectorSupport.indexPartiallyInUpperRange
    // ir with avx2: first_lanes; no new in hot blocks; no call in hot blocks
    static void withTail(int[] a) {
        for (int i = 0; i < a.length; i += 4) {
            VectorMask<Integer> mask = INTS.indexInRange(i, a.length);
            IntVector.fromArray(INTS, a, i, mask).add(1).intoArray(a, i, mask);
        }
    }

    // ir with avx2: intrinsic VectorSupport.loadWithMap; gather in loops
    // ir with avx512_vbmi2: intrinsic VectorSupport.storeWithMap; scatter in loops; no new; no call
    static void byIndices(int[] a, int[] indices) {
        for (int i = 0; i < indices.length; i += 4)
            IntVector.fromArray(INTS, a, 0, indices, i).intoArray(a, 1, indices, i);
    }

    // ir with sse4_2: intrinsic VectorSupport.libraryUnaryOp, VectorSupport.libraryBinaryOp; 2 call_leaf floatx4; no new
    static int transcendental(float[] a) {
        FloatVector x = FloatVector.fromArray(FLOATS, a, 0);
        return Math.round(x.lanewise(EXP).lanewise(HYPOT, x).add(x).lane(1) * 1000);
    }

    // No processor divides integer lanes, so the Java code reads the objects.
    // ir: no intrinsic VectorSupport.binaryOp; intrinsic VectorSupport.maybeRebox
    static int divide(int[] a) { return IntVector.fromArray(INTS, a, 0).div(7).lane(3); }

    public static void main(String[] arguments) {
        float[] floats = new float[64];
        Arrays.fill(floats, 0.5f);
        int[] ints = new int[64], odd = new int[63], indices = new Random(1).ints(32, 0, 60).toArray();
        byte[] text = new byte[256];
        text[200] = -3;
        MemorySegment segment = Arena.global().allocateFrom(ValueLayout.JAVA_BYTE, Arrays.copyOfRange(text, 150, 256));
        long sum = 0;
        for (int round = 0; round < 400; round++) {
            widen(segment, ints);
            withTail(odd);
            byIndices(ints, indices);
            sum += (long) dot(floats, floats) + (long) accumulate(FloatVector.zero(FLOATS), floats).lane(0);
            sum += find(text, (byte) (round % 2 - 3)) + moveLanes(ints) + divide(odd) + transcendental(floats);
        }
        System.out.println(sum + " " + Arrays.hashCode(ints));
    }
}
