// Every kind of value through calls, fields, arrays and switches, in each tier and between tiers.
import module java.base;

public class Operands {
    static final int ROUNDS = 6_000;

    public static void main(String[] args) throws Throwable {
        check("many arguments", i -> many(i, i * 3L, "s", i / 2.0, (byte) i, i * 0.5f, null, (char) i, -i, "t", i));
        check("arguments in another order", i -> rotated(i + 1, i + 2, i + 3, i + 4, i + 5, i + 6));
        check("handle with stack arguments", Operands::throughHandle);
        check("concatenation", i -> "" + i + 1L + 2.0 + 'c' + i + 3f + (i > 3) + i * 7L + null + i);
        check("fields", i -> new Fields().roundTrip(i));
        check("switches", i -> dense(i - 3) + " " + sparse(i * i * i - 9) + " " + sparse(i << 31));
        check("division", i -> Integer.MIN_VALUE / (i % 2 - 2 | 1) + " " + Long.MIN_VALUE % (i - 3) + " " + -i / 3 + " " + -i % 4);
        check("conversions", i -> convert(new double[] {Double.NaN, 1e30, -1e30, -0.0, 2.9, -2.9, 3e9, -3e9}[i]));
        check("failures under operands", Operands::failUnderOperands);
        check("type tests", i -> types(new Object[] {null, "s", new int[0], new String[0][], 1, new ArrayList<>(), new Runnable[0], new Fields()}[i]));
        check("allocation", i -> new long[i][2][].length + " " + new char[i * 5_000].length + " " + new String[i - 1].length);
        check("resolved late", i -> lateness++ < ROUNDS / 2 ? "late" + i : Late.describe(i));
        check("locks", i -> new Fields().nested(i));
    }

    interface Case {
        Object run(int input) throws Throwable;
    }

    static void check(String name, Case subject) {
        var cold = new String[8];
        for (int round = 0; round < ROUNDS; round++) {
            int input = round % cold.length;
            String outcome;
            try {
                outcome = String.valueOf(subject.run(input));
            } catch (Throwable problem) {
                outcome = problem.getClass().getName();
            }
            if (cold[input] == null) cold[input] = outcome;
            if (!cold[input].equals(outcome)) throw new AssertionError(name + ": " + outcome + " in round " + round);
        }
        System.out.println(name + ": " + String.join(" | ", cold));
    }

    static String many(int a, long b, Object c, double d, byte e, float f, Object g, char h, long i, Object j, int k) {
        return List.of(a, b, c, (long) d, e, (int) f, g == null, (int) h, i, j, k).toString();
    }

    static int rotated(int a, int b, int c, int d, int e, int f) {
        return digits(f * 1, a * 1, b * 1, e * 1, d * 1, c * 1) + digits(b ^ 1, a ^ 1, 3, d, c ^ 1, 1);
    }

    static int digits(int a, int b, int c, int d, int e, int f) {
        return ((((a * 16 + b) * 16 + c) * 16 + d) * 16 + e) * 16 + f;
    }

    static MethodHandle manyHandle;

    static Object throughHandle(int i) throws Throwable {
        if (manyHandle == null) {
            manyHandle = MethodHandles.lookup().findStatic(Operands.class, "many", MethodType.fromMethodDescriptorString(
                    "(IJLjava/lang/Object;DBFLjava/lang/Object;CJLjava/lang/Object;I)Ljava/lang/String;", null));
        }
        return (String) manyHandle.invokeExact(i, -1L, (Object) "c", 4.0, (byte) -i, 6f, (Object) null, 'h', 1L << 40, (Object) "j", -i);
    }

    static class Fields {
        boolean z; byte b; char c; short s; int i; long j; float f; double d; Object l;
        volatile long shared;
        static volatile Object last;

        String roundTrip(int n) {
            z = n > 3; b = (byte) -n; c = (char) -n; s = (short) -n; i = -n; j = (long) -n << 33; f = n; d = -n; l = "l" + n;
            shared = j;
            last = l;
            return List.of(z, b, (int) c, s, i, j, (int) f, (int) d, l, shared, last).toString();
        }

        synchronized int nested(int depth) {
            synchronized (Fields.class) {
                if (depth == 5) throw new IllegalStateException();
                return depth == 0 ? (Thread.holdsLock(this) ? 1 : 0) : 1 + nested(depth - 1);
            }
        }
    }

    static int dense(int key) {
        return switch (key) { case -2 -> 10; case -1 -> 11; case 0 -> 12; case 2 -> 13; default -> 14; };
    }

    static int sparse(int key) {
        return switch (key) {
            case Integer.MIN_VALUE -> 1; case -9 -> 2; case -1 -> 3; case 18 -> 4; case 55 -> 5; case 117 -> 6;
            case 207 -> 7; case 1000 -> 8; case 5000 -> 9; case Integer.MAX_VALUE -> 10; default -> 0;
        };
    }

    static String convert(double d) {
        float f = (float) d;
        return List.of((int) d, (long) d, (int) f, (long) f, d < 1, d > 1, f <= 1, f >= 1,
                Double.doubleToLongBits(-d % 2), Float.floatToIntBits(-f % 2)).toString();
    }

    /** The handler and the collector meet a frame whose operands were never stored. */
    static Object failUnderOperands(int i) {
        Object[] strings = i == 0 ? null : new String[] {"a", "b", "c"};
        Object value = i == 1 ? (Object) 1 : "v";
        try {
            return List.of(value, new Fields().l == null, strings[i % 4] = value, 10 / (i - 4), (Integer) (i == 5 ? value : i));
        } catch (RuntimeException problem) {
            return problem.getClass().getSimpleName() + value;
        }
    }

    static String types(Object o) {
        return (o instanceof Comparable ? "C" : "") + (o instanceof Object[] ? "A" : "") + (o instanceof Cloneable[] ? "K" : "")
                + (o instanceof AbstractList ? "L" : "") + (o instanceof Serializable ? "S" : "") + (o instanceof int[] ? "I" : "")
                + ((Serializable) o == null);
    }

    static int lateness;

    /** First used long after its caller was compiled. */
    static class Late {
        static String prefix = "late";
        long number;

        static String describe(int i) {
            var late = new Late[] {new Late()};
            late[0].number = i;
            return prefix + ((Late) (Object) late[0]).number;
        }
    }
}
