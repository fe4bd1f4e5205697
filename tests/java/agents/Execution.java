// Steps, breakpoints, watches, locals, frame pops and early returns, in code that is already hot.
// flags: -agentpath:{built}/libexecution.so -Xbatch --enable-native-access=ALL-UNNAMED
// native: execution.c
import module java.base;

public class Execution {
    static native void trace(String events, boolean onlyThisThread);
    static native void untrace();
    static native void breakAt(String method, int location, String action);
    static native void watch(boolean isOn, Target object);
    static native void misuse();
    native boolean findsReceiver();

    static class Target {
        static final Object LOCK = new Object();
        static long total;
        int count;
        String label = "first";

        record Point(int x, double y) {}

        int twice(int value) { return value * 2; }
        static double half(long value) { return value / 2.0; }
        static void fail(int code) { throw new IllegalStateException("code " + code); }

        int calls(int n) {
            int sum = 0;
            for (int i = 0; i < n; i++) sum += twice(i);
            return sum + (int) half(5);
        }

        int recovers(int code) {
            try {
                synchronized (LOCK) { fail(code); }
                return 0;
            } catch (IllegalStateException e) {
                return -code;
            }
        }

        void fields() {
            count++;
            total = count + 10L;
            label = "second";
        }

        static native void stop(boolean inspects);
        static boolean inspects;

        // By the call, the optimizer has removed the point, and needs neither `unused` nor `text`.
        String locals(int n, long wide) {
            Point point = new Point(n, 0.25);
            float unused = 1.5f;
            double ratio = n / 4.0;
            String text = label;
            stop(inspects);
            return point.x() + wide + ratio > 1000 ? "changed " + point + " " + wide + " " + ratio + " " + unused + " " + text : "";
        }

        synchronized long inner(int a, long b, String c, int d, int e, Object f) { a++; count++; return a + b + c.length() + d + e; }
        long outer(int n) { return 1000 + inner(n, 20, "abc", 4, 5, this); }

        synchronized int anInt() { return 1; }
        long aLong() { return 1; }
        float aFloat() { return 1; }
        double aDouble() { return 1; }
        String aString() { return "own"; }
        void nothing() { count = -1; }
        String results() { nothing(); return anInt() + " " + aLong() + " " + aFloat() + " " + aDouble() + " " + aString() + " " + count; }
    }

    static final Target TARGET = new Target();

    static void warm(Runnable action) {
        for (int i = 0; i < 20_000; i++) action.run();
        TARGET.count = 0;
    }

    static void traced(String events, boolean onlyThisThread, IntSupplier action) {
        System.out.println("-- " + events);
        warm(action::getAsInt);
        trace(events, onlyThisThread);
        int result = action.getAsInt();
        untrace();
        System.out.println("result " + result);
    }

    public static void main(String[] args) throws Throwable {
        traced("step", true, () -> TARGET.calls(1));
        MethodHandle twice = MethodHandles.lookup().findVirtual(Target.class, "twice", MethodType.methodType(int.class, int.class));
        traced("step", true, () -> {
            try { return (int) twice.invokeExact(TARGET, 4); } catch (Throwable e) { throw new AssertionError(e); }
        });
        for (boolean onlyThisThread : new boolean[] {true, false}) {
            traced("calls", onlyThisThread, () -> TARGET.calls(2));
            traced("calls exceptions", onlyThisThread, () -> TARGET.recovers(3));
        }
        traced("exceptions", false, () -> TARGET.recovers(4));
        // Long enough for the methods to be compiled again, with the events in their code.
        traced("count", false, () -> TARGET.calls(1) + (counting++ < 20_000 ? 0 : TARGET.calls(5_000)));

        System.out.println("-- watches");
        warm(TARGET::fields);
        watch(true, TARGET);
        TARGET.fields();
        watch(false, TARGET);
        TARGET.fields();

        System.out.println("-- locals");
        for (int calls : new int[] {0, 200, 20_000}) {
            for (int i = 0; i < calls; i++) TARGET.locals(8, 9);
            Target.inspects = true;
            System.out.println(TARGET.locals(8, 9));
            Target.inspects = false;
        }

        System.out.println("-- frames");
        warm(() -> TARGET.outer(1));
        breakAt("inner", 13, "pop");
        System.out.println(TARGET.outer(1) + " after " + TARGET.count + " calls, locked " + Thread.holdsLock(TARGET));
        breakAt("twice", 0, "notify");
        TARGET.calls(2);
        breakAt("fail", 0, "notify");
        TARGET.recovers(5);
        breakAt("twice", 0, "notify and clear");
        TARGET.calls(1);

        warm(TARGET::results);
        for (String method : List.of("anInt", "aLong", "aFloat", "aDouble", "aString", "nothing")) {
            TARGET.count = 0;
            breakAt(method, 0, "return");
            System.out.println(TARGET.results() + ", locked " + Thread.holdsLock(TARGET));
        }
        misuse();
        System.out.println("receiver of a native method " + new Execution().findsReceiver());
    }

    static int counting;
}
