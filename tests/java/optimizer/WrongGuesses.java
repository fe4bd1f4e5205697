// Each method is compiled on guesses from a narrow warm-up, and then meets what it has never seen.
// flags: -Xbatch -XX:CompileThresholdScaling=0.1
import module java.base;

public class WrongGuesses {
    static final int WARM_UP = 1_500;

    public static void main(String[] args) throws Throwable {
        check("cold branches", WrongGuesses::branches);
        check("cold cases", WrongGuesses::cases);
        check("results that decide a branch", i -> isOdd(i) || find(i) == null ? "a" + i : "b" + find(i));
        check("new receivers", i -> SHAPES[i].describe() + SHAPES[i].sides());
        check("casts", i -> ((Number) OBJECTS[i]).intValue() + " " + (OBJECTS[i] instanceof Comparable));
        check("array stores", i -> store(i < 4 ? new Object[1] : new Integer[1], OBJECTS[i]));
        check("overriding under an inlined frame", WrongGuesses::overrideMidway);
        check("call site", WrongGuesses::retarget);
        check("guarded handle", i -> (int) GUARDED.invokeExact(i));
        check("locks of inlined frames", WrongGuesses::throwThroughLocks);
        check("handlers", WrongGuesses::handlers);
        check("failing checks", i -> 12 / (3 - i) + new int[5 - i].length + "abcd".charAt(i));
        check("only null is cast", i -> String.valueOf((NeverLoaded) (i < 6 ? null : (Object) "text")));
        inheritedTargets();
        System.out.println("hot initialiser: " + SlowStart.TOTAL + " " + SlowStart.next());
    }

    interface Case {
        Object run(int input) throws Throwable;
    }

    /** Warms up with 0 and 1 only, then with each further input in turn, so that every guess is revised. */
    static void check(String name, Case subject) {
        var outcomes = new TreeMap<Integer, String>();
        for (int limit = 2; limit <= 8; limit++) {
            for (int round = 0; round < WARM_UP; round++) {
                int input = round % limit;
                String outcome;
                try {
                    outcome = String.valueOf(subject.run(input));
                } catch (Throwable problem) {
                    outcome = problem.getClass().getSimpleName();
                }
                String earlier = outcomes.put(input, outcome);
                if (earlier != null && !earlier.equals(outcome)) throw new AssertionError(name + ": " + earlier + ", " + outcome);
            }
        }
        System.out.println(name + ": " + outcomes);
    }

    // Values of both widths wait on the operand stack while a branch deoptimizes.
    static Object branches(int i) {
        long wide = i * 1_000_000_007L;
        double half = i == 7 ? Double.NaN : i / 2.0;
        return wide + (i > 1 ? half : 0.25) + (wide >= 3_000_000_000L ? 1 : 2) + (half < 2 ? 10 : 20) + (i != 5 ? 100 : 200)
                + (i - 6 < 0 ? 1000 : 2000);
    }

    static Object cases(int i) {
        return switch (i) { case 0, 4 -> "a"; case 1 -> "b"; case 2, 6 -> "c"; case 3 -> "d"; default -> "e"; }
                + switch (i * 1000) { case 2000 -> 1; case 7000 -> 2; default -> 3; };
    }

    static boolean isOdd(int i) {
        return i == 1 || i == 3 || i > 4 && i % 2 == 1;
    }

    static String find(int i) {
        if (i == 0) return null;
        return i < 4 ? "low" : i < 6 ? null : "high" + i;
    }

    interface Shape {
        int sides();

        default String describe() { return "shape"; }
    }

    static class Polygon implements Shape {
        public int sides() { return 0; }
    }

    static class Triangle extends Polygon {
        public int sides() { return 3; }
    }

    record Circle() implements Shape {
        public int sides() { return 1; }

        public String describe() { return "circle"; }
    }

    static final Shape[] SHAPES = {
        new Polygon(), new Polygon(), new Triangle(), new Circle(), new Polygon() {}, new Triangle() {}, () -> 9, null};
    static final Object[] OBJECTS = {1, 2, 3L, new AtomicInteger(4), 5, null, "six", 7.5};

    static Object store(Object[] array, Object value) {
        array[0] = value;
        return array[0];
    }

    // Many classes share two targets, and then one comes that has its own.
    static void inheritedTargets() {
        Polygon[] polygons = {new Polygon() {}, new Polygon() {}, new Triangle() {}, new Polygon() {}, new Triangle() {},
            new Triangle() {}};
        long sum = 0;
        for (int round = 0; round < 4 * WARM_UP; round++) {
            if (round == 3 * WARM_UP) polygons[0] = new Triangle() { public int sides() { return 100; } };
            sum += throughClass(polygons[round % polygons.length]) + 7 * throughInterface(polygons[round % polygons.length]);
        }
        System.out.println("inherited targets: " + sum + " " + throughInterface(new Circle()));
    }

    static int throughClass(Polygon polygon) { return polygon.sides(); }

    static int throughInterface(Shape shape) { return shape.sides(); }

    static class Counter {
        int step() { return 1; }
    }

    static class DoubleCounter extends Counter {
        int step() { return 2; }

        static Counter make() { return new DoubleCounter(); }
    }

    static Counter counterFor(int i) throws ReflectiveOperationException {
        if (i < 5) return new Counter();
        return (Counter) Class.forName("WrongGuesses$DoubleCounter").getDeclaredMethod("make").invoke(null);
    }

    static Object overrideMidway(int i) throws ReflectiveOperationException {
        return i * 10L + counterFor(i).step();
    }

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();
    static int newestInput;

    static Object retarget(int i) throws Throwable {
        if (i > newestInput) SITE.setTarget(MethodHandles.constant(int.class, newestInput = i));
        return (int) INVOKER.invokeExact() - newestInput;
    }

    static final MethodHandle GUARDED;

    static {
        try {
            var lookup = MethodHandles.lookup();
            GUARDED = MethodHandles.guardWithTest(
                    lookup.findStatic(WrongGuesses.class, "isSmall", MethodType.methodType(boolean.class, int.class)),
                    MethodHandles.identity(int.class),
                    lookup.findStatic(Math.class, "negateExact", MethodType.methodType(int.class, int.class)));
        } catch (ReflectiveOperationException problem) {
            throw new AssertionError(problem);
        }
    }

    static boolean isSmall(int i) { return i < 4; }

    static class Guarded {
        synchronized int outer(int i) {
            synchronized (OBJECTS) {
                return inner(i) + 1;
            }
        }

        static synchronized int inner(int i) {
            if (i == 2) throw new IllegalStateException();
            return i == 4 ? OBJECTS[i + 8].hashCode() : 6 / (i - 6);
        }
    }

    static Object throwThroughLocks(int i) {
        var guarded = new Guarded();
        String outcome;
        try {
            outcome = "" + guarded.outer(i);
        } catch (IllegalStateException | ArithmeticException problem) {
            outcome = "caught";
        }
        return outcome + (Thread.holdsLock(guarded) || Thread.holdsLock(OBJECTS) || Thread.holdsLock(Guarded.class));
    }

    static int fail(int i) throws IOException {
        if (i == 1 || i == 5) throw new IOException();
        if (i == 3) throw new UncheckedIOException(new IOException());
        if (i == 4) throw null;
        if (i == 6) throw new LinkageError();
        return i;
    }

    static Object handlers(int i) {
        long progress = 1;
        try {
            try {
                progress += fail(i);
                progress += fail(i + 1) * 10L;
            } catch (IOException problem) {
                progress += 100;
                if (i == 5) throw new IllegalArgumentException();
            } finally {
                progress += 1000;
            }
        } catch (RuntimeException problem) {
            return progress + problem.getClass().getSimpleName();
        }
        return progress;
    }

    static class NeverLoaded {}

    // Its methods are compiled while it is still being initialised.
    static class SlowStart {
        static int count;
        static final long TOTAL;

        static {
            long total = 0;
            for (int i = 0; i < 20 * WARM_UP; i++) total += next() + new SlowStart().peek();
            TOTAL = total;
        }

        static int next() { return ++count; }

        long peek() { return TOTAL; }
    }
}
