import java.lang.management.ManagementFactory;

/** Splits its time, or with "alloc" its allocations, 70 to 30. */
public class Profiled {
    record Large(long a, long b, long c, long d, long e, long f) {}  // 56 bytes
    record Small(long a, long b) {}  // 24 bytes

    static volatile Object sink;
    static volatile long result;

    static long mix(long x) { return (x ^ x >>> 29) * 0x9E3779B97F4A7C15L; }

    static long seventy(long x) {
        for (int i = 0; i < 70; i++) x = mix(x);
        return x;
    }

    static long thirty(long x) {
        for (int i = 0; i < 30; i++) x = mix(x);
        return x;
    }

    // Once optimized, it has no call and no safepoint.
    static long compute(long x) {
        for (int i = 0; i < 100; i++) x = thirty(seventy(x));
        return x;
    }

    static void allocate() {
        for (int i = 0; i < 1000; i++) {
            sink = new Large(1, 2, 3, 4, 5, i);
            sink = new Small(1, i);
        }
    }

    static void nap() {
        while (true) java.util.concurrent.locks.LockSupport.park();
    }

    static native String traceInSignalHandler();

    public static void main(String[] args) {
        if (args[0].equals("trace")) {
            System.loadLibrary("call_trace");
            System.out.println(traceInSignalHandler());
            return;
        }
        Thread.ofPlatform().name("<b>napper").daemon().start(Profiled::nap);
        System.out.println("ready");
        var clock = ManagementFactory.getThreadMXBean();
        while (args[0].equals("endless") || clock.getCurrentThreadCpuTime() < 1_500_000_000L) {
            for (int i = 0; i < 100; i++) {
                if (args[0].equals("alloc")) allocate();
                else result = compute(result + 1);
            }
        }
    }
}
