// Every operation of the Vector API, with random lanes. This class is loaded once more for each species, which is
// then a constant, and prints a hash of each operation's results. HotSpot runs the library's Java code.
// flags: --add-modules=jdk.incubator.vector -Xbatch -XX:CompileThresholdScaling=0.005
// flags: -XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockExperimentalVMOptions -XX:-EnableVectorSupport -XX:OptimizeOnly=optimized
// args: 512 64
import static jdk.incubator.vector.VectorOperators.*;

import java.lang.constant.ConstantDescs;
import java.lang.foreign.*;
import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;
import java.util.*;
import jdk.incubator.vector.*;
import jdk.incubator.vector.Vector;

@SuppressWarnings({"unchecked", "rawtypes"})
public class VectorOperations implements Runnable {
    static final int ROUNDS = 110;
    static final VectorSpecies S = species();
    static final int N = S.length();
    static final Class<?> E = S.elementType();
    static final boolean FLOATING = E == float.class || E == double.class;
    static final VectorSpecies BYTES = S.withLanes(byte.class), SHORTS = S.withLanes(short.class),
        INTS = S.withLanes(int.class), LONGS = S.withLanes(long.class), FLOATS = S.withLanes(float.class),
        DOUBLES = S.withLanes(double.class), SHORTEST = S.withShape(VectorShape.S_64_BIT),
        LONGER = S.withShape(S.vectorBitSize() == 64 ? VectorShape.S_128_BIT : S.vectorShape());
    // As many lanes of another size, where there is such a species.
    static final VectorSpecies RESIZED = S.vectorBitSize() == 64
        ? S.elementSize() == 64 ? S : VectorSpecies.of(wider(2), VectorShape.S_128_BIT)
        : S.elementSize() == 8 ? S : VectorSpecies.of(wider(0.5), VectorShape.forBitSize(S.vectorBitSize() / 2));
    static final double[] EDGES = {0, -0.0, 1, -1, 2.5, -3.5, Double.NaN, Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY, 0x1p31, -0x1p31, 0x1p63, -0x1p70, 0x1p31 - 1, 300.25, -40000};

    static VectorSpecies species() {
        try {
            var data = MethodHandles.classData(MethodHandles.lookup(), ConstantDescs.DEFAULT_NAME, VectorSpecies.class);
            return data != null ? data : IntVector.SPECIES_64;
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    static Class wider(double factor) {
        return switch ((int) (S.elementSize() * factor)) {
            case 8 -> byte.class;
            case 16 -> short.class;
            case 32 -> int.class;
            default -> long.class;
        };
    }

    public static void main(String[] bits) throws Exception {
        byte[] code = VectorOperations.class.getResourceAsStream("VectorOperations.class").readAllBytes();
        for (String size : bits) {
            for (Class element : List.of(byte.class, short.class, int.class, long.class, float.class, double.class)) {
                VectorSpecies species = VectorSpecies.of(element, VectorShape.forBitSize(Integer.parseInt(size)));
                Class<?> copy = MethodHandles.lookup().defineHiddenClassWithClassData(code, species, true).lookupClass();
                ((Runnable) copy.getConstructor().newInstance()).run();
            }
        }
    }

    final Random random = new Random(N);
    final Object[] results = new Object[200];
    final MemorySegment offHeap = Arena.ofAuto().allocate(2 * S.vectorByteSize());
    final MemorySegment heap = MemorySegment.ofArray(new byte[2 * S.vectorByteSize()]);
    final Object array = java.lang.reflect.Array.newInstance(E, 2 * N);
    final int[] order = new int[N + 16];
    final boolean[] flags = new boolean[N];
    Vector a, b, c;
    VectorMask m;
    VectorShuffle shuffle;
    int count, next;

    long randomBits() {
        if (FLOATING) {
            double value = random.nextInt(3) == 0 ? EDGES[random.nextInt(EDGES.length)] : random.nextGaussian() * 50;
            return E == float.class ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value);
        }
        return switch (random.nextInt(4)) {
            case 0 -> random.nextInt(5) - 2;
            case 1 -> (1L << S.elementSize() - 1) + random.nextInt(3) - 1;
            default -> random.nextLong() >> random.nextInt(2) * random.nextInt(64);
        };
    }

    Vector randomVector() {
        byte[] bytes = new byte[S.vectorByteSize()];
        for (int i = 0, size = S.elementSize() / 8; i < N; i++) {
            long bits = randomBits();
            for (int k = 0; k < size; k++) bytes[i * size + k] = (byte) (bits >> 8 * k);
        }
        return ByteVector.fromArray(BYTES, bytes, 0).reinterpretShape(S, 0);
    }

    // All NaNs hash alike.
    static int hash(Object result) {
        if (result instanceof Vector vector) result = vector.toArray();
        if (result instanceof VectorMask mask) result = mask.toArray();
        if (result instanceof VectorShuffle indices) result = indices.toArray();
        return Arrays.deepHashCode(new Object[] {result});
    }

    public void run() {
        int[] hashes = new int[results.length];
        for (int round = 0; round < ROUNDS; round++) {
            a = randomVector();
            b = randomVector();
            c = randomVector();
            for (int i = 0; i < N; i++) {
                flags[i] = round % 7 == 3 || round % 7 != 5 && random.nextBoolean();
                order[i] = random.nextInt(2 * N);
            }
            m = VectorMask.fromArray(S, flags, 0);
            shuffle = VectorShuffle.fromArray(S, order, 0);
            count = random.nextInt(130) - 65;
            next = 0;
            optimizedArithmetic();
            if (!FLOATING) optimizedBits();
            optimizedMasks();
            optimizedMoves();
            optimizedConversions();
            optimizedMemory();
            put(array);
            put(flags);
            put(heap.toArray(ValueLayout.JAVA_BYTE));
            put(offHeap.toArray(ValueLayout.JAVA_BYTE));
            for (int i = 0; i < next; i++) hashes[i] = hashes[i] * 1_000_003 + hash(results[i]);
        }
        StringBuilder line = new StringBuilder(S.toString());
        for (int i = 0; i < next; i++) line.append(' ').append(Integer.toHexString(hashes[i] * 0x9E3779B9 >>> 16));
        System.out.println(line);
    }

    void put(Object result) { results[next++] = result; }

    void optimizedArithmetic() {
        Vector a = (Vector) S.vectorType().cast(this.a), b = (Vector) S.vectorType().cast(this.b);
        Vector c = (Vector) S.vectorType().cast(this.c);
        VectorMask m = (VectorMask) S.maskType().cast(this.m);
        put(a.add(b));
        put(a.sub(b, m));
        put(a.mul(b));
        put(a.min(b));
        put(a.max(b));
        put(a.neg());
        put(a.lanewise(ABS, m));
        put(a.addIndex(1));
        put(a.add(S.broadcast(count)));
        if (FLOATING) {
            put(a.div(b));
            put(a.lanewise(SQRT));
            put(a.lanewise(FMA, b, c));
            put(a.lanewise(FMA, b, c, m));
        } else {
            put(a.lanewise(SADD, b));
            put(a.lanewise(SSUB, b));
            put(a.lanewise(SUADD, b));
            put(a.lanewise(SUSUB, b));
            put(a.lanewise(UMIN, b));
            put(a.lanewise(UMAX, b));
            put(a.reduceLanesToLong(AND, m));
            put(a.reduceLanesToLong(OR, m));
            put(a.reduceLanesToLong(XOR));
        }
        // Floating-point sums and products are exact only for such lanes.
        Vector exact = FLOATING ? S.broadcast(2).blend(-1, a.lt(b)) : a;
        put(exact.reduceLanesToLong(ADD));
        put(exact.reduceLanesToLong(MUL, m));
        put(a.reduceLanesToLong(MIN, m));
        put(a.reduceLanesToLong(MAX));
    }

    void optimizedBits() {
        Vector a = (Vector) S.vectorType().cast(this.a), b = (Vector) S.vectorType().cast(this.b);
        put(a.lanewise(AND_NOT, b));
        put(a.lanewise(OR, b));
        put(a.lanewise(LSHL, b));
        put(a.lanewise(ASHR, b));
        put(a.lanewise(LSHR, b));
        put(a.lanewise(ROL, b));
        put(a.lanewise(ROR, b));
        put(a.lanewise(LSHL, count));
        put(a.lanewise(ASHR, count));
        put(a.lanewise(LSHR, count));
        put(a.lanewise(ROR, count));
        put(a.lanewise(LSHL, 3));
        put(a.lanewise(ASHR, 45));
        put(a.lanewise(LSHR, 7));
        put(a.lanewise(ROL, 13));
        put(a.lanewise(BIT_COUNT));
        put(a.lanewise(LEADING_ZEROS_COUNT));
        put(a.lanewise(TRAILING_ZEROS_COUNT));
        put(a.lanewise(REVERSE));
        put(a.lanewise(REVERSE_BYTES));
    }

    void optimizedMasks() {
        Vector a = (Vector) S.vectorType().cast(this.a), b = (Vector) S.vectorType().cast(this.b);
        VectorMask m = (VectorMask) S.maskType().cast(this.m);
        put(a.compare(EQ, b));
        put(a.compare(NE, b, m));
        put(a.compare(LT, b).toLong());
        put(a.compare(LE, b).trueCount());
        put(a.blend(b, a.compare(GT, b)));
        put(a.compare(GE, b));
        if (!FLOATING) {
            put(a.compare(ULT, b));
            put(a.compare(ULE, b).toLong());
            put(a.compare(UGT, b).xor(m));
            put(a.compare(UGE, b));
        }
        put(a.test(IS_NEGATIVE).or(m.not()));
        put(m.anyTrue());
        put(m.allTrue());
        put(m.firstTrue());
        put(m.lastTrue());
        put(m.laneIsSet(count & N - 1));
        put(m.compress());
        put(m.toVector());
        put(m.cast(RESIZED));
        put(m.indexInRange(5, count & 127));
        put(VectorMask.fromLong(S, count * 0x9E3779B97F4A7C15L));
    }

    void optimizedMoves() {
        Vector a = (Vector) S.vectorType().cast(this.a), b = (Vector) S.vectorType().cast(this.b);
        Vector c = (Vector) S.vectorType().cast(this.c);
        VectorMask m = (VectorMask) S.maskType().cast(this.m);
        VectorShuffle shuffle = (VectorShuffle) S.iotaShuffle(0, 1, true).getClass().cast(this.shuffle);
        put(a.rearrange(shuffle));
        put(a.rearrange(shuffle, m));
        put(a.rearrange(shuffle, b));
        put(a.selectFrom(b));
        put(a.selectFrom(b, c));
        put(shuffle.wrapIndexes());
        put(a.slice(N / 2, b));
        put(a.unslice(count & N - 1));
        put(a.compress(m));
        put(a.compress(a.lt(b)));
        put(a.expand(m));
        put(a.reinterpretAsBytes().lane(5));
        put(a.reinterpretAsShorts().lane(SHORTS.length() - 1));
        put(a.reinterpretAsInts().withLane(1, count).lane(count & INTS.length() - 1));
        put(a.reinterpretAsLongs().lane(LONGS.length() / 2));
        put(a.reinterpretAsFloats().lane(FLOATS.length() - 1));
        put(a.reinterpretAsDoubles().withLane(0, count));
    }

    void optimizedConversions() {
        Vector a = (Vector) S.vectorType().cast(this.a);
        put(a.castShape(BYTES, 0));
        put(a.castShape(SHORTS, 0));
        put(a.castShape(INTS, 0));
        put(a.castShape(LONGS, 0));
        put(a.castShape(FLOATS, 0));
        put(a.castShape(DOUBLES, 0));
        put(a.castShape(RESIZED, 0));
        put(a.reinterpretShape(SHORTEST, 0).reinterpretShape(LONGER, 0));
        if (E == byte.class) put(a.convert(ZERO_EXTEND_B2I, 1));
        if (E == short.class) put(a.convert(ZERO_EXTEND_S2L, 3));
        if (E == int.class) put(a.convert(ZERO_EXTEND_I2L, 0));
        if (E == long.class) put(a.convert(L2S, -1));
    }

    void optimizedMemory() {
        Vector a = (Vector) S.vectorType().cast(this.a), b = (Vector) S.vectorType().cast(this.b);
        VectorMask m = (VectorMask) S.maskType().cast(this.m);
        int index = count & N - 1;
        VectorMask tail = S.indexInRange(N + index, 2 * N);
        a.intoMemorySegment(heap, 3, ByteOrder.BIG_ENDIAN);
        b.intoMemorySegment(offHeap, index, ByteOrder.LITTLE_ENDIAN, m);
        put(S.fromMemorySegment(heap, index, ByteOrder.LITTLE_ENDIAN).reinterpretAsBytes());
        put(S.fromMemorySegment(offHeap, 1, ByteOrder.LITTLE_ENDIAN).reinterpretAsBytes());
        put(VectorMask.fromArray(S, flags, 0));
        a.lt(b).intoArray(flags, 0);
        if (E == byte.class) {
            ((ByteVector) a).intoArray((byte[]) array, index, m);
            ((ByteVector) b).intoArray((byte[]) array, N + index, tail);
            put(ByteVector.fromArray(S, (byte[]) array, index, m));
            put(ByteVector.fromArray(S, (byte[]) array, N + index, tail));
        }
        if (E == short.class) {
            ((ShortVector) a).intoArray((short[]) array, index, m);
            ((ShortVector) b).intoArray((short[]) array, N + index, tail);
            put(ShortVector.fromArray(S, (short[]) array, index, m));
            put(ShortVector.fromArray(S, (short[]) array, N + index, tail));
        }
        if (E == int.class) {
            ((IntVector) a).intoArray((int[]) array, index, m);
            ((IntVector) b).intoArray((int[]) array, N + index, tail);
            put(IntVector.fromArray(S, (int[]) array, index, m));
            put(IntVector.fromArray(S, (int[]) array, N + index, tail));
            ((IntVector) b).intoArray((int[]) array, 0, order, 0, m);
            put(IntVector.fromArray(S, (int[]) array, 0, order, 0));
            put(IntVector.fromArray(S, (int[]) array, 0, order, 0, m));
        }
        if (E == long.class) {
            ((LongVector) a).intoArray((long[]) array, index, m);
            ((LongVector) b).intoArray((long[]) array, N + index, tail);
            put(LongVector.fromArray(S, (long[]) array, index, m));
            put(LongVector.fromArray(S, (long[]) array, N + index, tail));
        }
        if (E == float.class) {
            ((FloatVector) a).intoArray((float[]) array, index, m);
            ((FloatVector) b).intoArray((float[]) array, N + index, tail);
            put(FloatVector.fromArray(S, (float[]) array, index, m));
            put(FloatVector.fromArray(S, (float[]) array, N + index, tail));
        }
        if (E == double.class) {
            ((DoubleVector) a).intoArray((double[]) array, index, m);
            ((DoubleVector) b).intoArray((double[]) array, N + index, tail);
            put(DoubleVector.fromArray(S, (double[]) array, index, m));
            put(DoubleVector.fromArray(S, (double[]) array, N + index, tail));
            ((DoubleVector) b).intoArray((double[]) array, 0, order, 0, m);
            put(DoubleVector.fromArray(S, (double[]) array, 0, order, 0));
            put(DoubleVector.fromArray(S, (double[]) array, 0, order, 0, m));
        }
    }
}
