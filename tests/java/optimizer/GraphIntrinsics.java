// The library methods that the graph builder replaces agree with the real ones, at the edges too.
// flags: -Xbatch -XX:CompileThresholdScaling=0.1
import module java.base;

public class GraphIntrinsics {
    static final long[] LONGS = {1, 37, 0, -1, Long.MIN_VALUE, Long.MAX_VALUE, Integer.MIN_VALUE, 0x1234_5678_9abc_def0L};
    static final double[] DOUBLES = {2.5, 12, -0.0, -12, Double.NaN, -0.5, 0x1p63, Double.NEGATIVE_INFINITY};
    static final Object[] OBJECTS = {"a", "b", new int[2], new String[1], 3, new Point(), new ArrayList<>(), null};
    static final Class<?>[] CLASSES = {
        String.class, CharSequence.class, Object.class, Object[].class, int.class, Cloneable.class, List.class, Point.class};

    public static void main(String[] args) {
        check("int bits", (i, j) -> {
            int a = (int) LONGS[i], b = (int) LONGS[j];
            return List.of(Integer.bitCount(a), Integer.numberOfLeadingZeros(a), Integer.numberOfTrailingZeros(a),
                    Integer.reverseBytes(a), Integer.rotateLeft(a, b), Integer.rotateRight(a, b), Math.abs(a), Math.min(a, b),
                    Math.max(a, b), Short.reverseBytes((short) a), (int) Character.reverseBytes((char) a));
        });
        check("long bits", (i, j) -> {
            long a = LONGS[i], b = LONGS[j];
            return List.of(Long.bitCount(a), Long.numberOfLeadingZeros(a), Long.numberOfTrailingZeros(a), Long.reverseBytes(a),
                    Long.rotateLeft(a, (int) b), Long.rotateRight(a, (int) b), Math.abs(a), Math.min(a, b), Math.max(a, b),
                    Math.multiplyHigh(a, b), Math.unsignedMultiplyHigh(a, b));
        });
        check("unsigned division", (i, j) -> List.of(Long.divideUnsigned(LONGS[i], LONGS[j]),
                Long.remainderUnsigned(LONGS[i], LONGS[j]), Integer.divideUnsigned((int) LONGS[i], (int) LONGS[j]),
                Integer.remainderUnsigned((int) LONGS[i], (int) LONGS[j])));
        check("floating point", (i, j) -> {
            double a = DOUBLES[i], b = DOUBLES[j];
            return List.of(Math.floor(a), Math.ceil(a), Math.rint(a), Math.abs(a), Math.abs((float) a), Math.sqrt(a),
                    Math.fma(a, b, 0.1), a % b, (float) a % (float) b, Double.longBitsToDouble(LONGS[i]),
                    Float.floatToIntBits((float) a));
        });
        check("boxes", (i, j) -> (Integer.valueOf(i * 40 - 128) == Integer.valueOf(i * 40 - 128) && i < 7)
                + " " + (Long.valueOf(-j) == Long.valueOf(-j)) + Character.valueOf((char) ('a' + j)));
        check("index", (i, j) -> Objects.checkIndex(i, 6 - j) + " " + Objects.checkIndex(LONGS[i], LONGS[j]));
        check("array copy", (i, j) -> {
            long[] array = LONGS.clone();
            System.arraycopy(array, i, array, j, 3);
            System.arraycopy(LONGS, j, array, 0, 5 - i);
            return Arrays.toString(array);
        });
        check("reference copy", (i, j) -> {
            Object[] to = j < 4 ? new Object[3] : new String[3];
            try {
                System.arraycopy(OBJECTS, i, to, 0, j % 4);
            } catch (ArrayStoreException problem) {
                return "stopped after " + Arrays.stream(to).filter(Objects::nonNull).count();
            }
            return Arrays.stream(to).filter(Objects::nonNull).count();
        });
        check("clone", (i, j) -> {
            Point point = j < 4 ? new Point() : new NamedPoint();
            point.x = LONGS[i];
            int hash = point.hashCode();
            Object[] array = i < 4 ? new Object[i] : new String[i];
            return point.clone() + " " + (point.hashCode() == hash) + array.clone().getClass();
        });
        check("classes", (i, j) -> CLASSES[j].isInstance(OBJECTS[i]) + " " + CLASSES[j].isAssignableFrom(OBJECTS[i].getClass())
                + " " + (CLASSES[j].cast(OBJECTS[i]) != null));
        check("class queries", (i, j) -> CLASSES[i].isAssignableFrom(j == 1 && i == 7 ? null : CLASSES[j]) + " " + CLASSES[i].getSuperclass()
                + List.class.isAssignableFrom(CLASSES[j]) + CLASSES[i].isAssignableFrom(String[].class)
                + (j < 4 ? CLASSES[j] : ((Runnable) () -> {}).getClass()).isHidden());
        check("arrays of arrays", (i, j) -> {
            long[][][] cube = new long[i % 3][4 - j][2];
            if (i == 1 && j < 3) cube[0][1][1] = j;
            return Arrays.deepToString(cube) + Arrays.deepToString(new String[2][6 - i][]) + new byte[i][j].getClass();
        });
        check("remainders", (i, j) -> {
            double divisor = Math.scalb(0.1, 150 * j - 1070 * (j / 7)), dividend = Math.nextDown(divisor * LONGS[i]);
            return List.of(dividend % divisor, Math.nextUp(dividend) % -divisor, divisor % dividend, LONGS[i] % (0.75f * j));
        });
        check("references", (i, j) -> {
            var reference = i < 4 ? new WeakReference<>(OBJECTS[j]) : new PhantomReference<>(OBJECTS[j], null);
            if (i % 2 == 0) reference.clear();
            return reference.refersTo(null);
        });
        check("atomics", (i, j) -> {
            var number = new AtomicLong(LONGS[i]);
            var array = new AtomicReferenceArray<>(new Object[] {"a", "b"});
            return number.getAndAdd(j) + " " + number.compareAndSet(LONGS[j], 5) + number.compareAndExchange(1, 2)
                    + number.getAndSet(3) + array.compareAndSet(i, OBJECTS[j], "c") + array.getAndSet(0, null) + array.get(1);
        });
        var direct = ByteBuffer.allocateDirect(64);
        check("raw memory", (i, j) -> {
            byte[] bytes = new byte[24];
            MemorySegment.ofBuffer(direct.clear()).fill((byte) i);
            direct.putLong(j + 1, LONGS[i]).get(bytes, j, 16);
            return ByteBuffer.wrap(bytes).getLong(i + 1) + " " + direct.put(bytes).getChar(j + 19) * 1;
        });
        identityHashes();
    }

    static class Point implements Cloneable {
        long x;
        byte y = 3;

        public Point clone() {
            try {
                return (Point) super.clone();
            } catch (CloneNotSupportedException problem) {
                throw new AssertionError(problem);
            }
        }

        public String toString() { return x + "," + y; }
    }

    static class NamedPoint extends Point {
        String name = "named";

        public String toString() { return name + super.toString(); }
    }

    interface Case {
        Object run(int first, int second);
    }

    /** The first pass is too short to compile anything, and the ordinary inputs then warm up before the others return. */
    static void check(String name, Case subject) {
        String cold = table(subject, 8);
        for (int round = 0; round < 200; round++) table(subject, 2);
        for (int round = 0; round < 12; round++) {
            if (!table(subject, 8).equals(cold)) throw new AssertionError(name + " changed in round " + round);
        }
        System.out.println(name + ": " + cold.hashCode());
    }

    static String table(Case subject, int size) {
        var text = new StringBuilder();
        for (int i = 0; i < size * size; i++) {
            try {
                text.append(subject.run(i / size, i % size));
            } catch (RuntimeException problem) {
                text.append(problem.getClass().getName());
            }
        }
        return text.toString();
    }

    // A hash is computed from the address until its object moves, and is stored after that.
    static void identityHashes() {
        Object[] objects = {new Object(), new Point(), new NamedPoint(), new byte[3], new long[1], Point.class,
            new WeakReference<>(""), null};
        int[] first = Arrays.stream(objects).mapToInt(System::identityHashCode).toArray();
        int changes = 0;
        for (int round = 0; round < 4_000; round++) {
            if (round % 1_000 == 500) System.gc();
            if (hashOf(objects[round % 8]) != first[round % 8]) changes++;
        }
        System.out.println("changed hashes: " + changes);
    }

    static int hashOf(Object object) { return System.identityHashCode(object); }
}
