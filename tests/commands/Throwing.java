// What tests/commands/test_exceptions.py runs: says which exceptions took memory for their deep trace.
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

public class Throwing {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final int DEPTH = 500, THROWS = 2000;
    static Object nothing, kept;
    static int count;

    static void fail() { throw new IllegalStateException("failed"); }
    static void cleaning(Runnable work) { try { work.run(); } finally { count++; } }
    static void dropping(Runnable work) { try { work.run(); } catch (RuntimeException e) { count++; } }
    static void testing(Runnable work) { try { work.run(); } catch (RuntimeException e) { kept = e.getClass(); } }
    static void quoting(Runnable work) { try { work.run(); } catch (RuntimeException e) { kept = e.getMessage(); } }
    static void keeping(Runnable work) { try { work.run(); } catch (RuntimeException e) { kept = e; } }

    static long bytesOf(int depth, Runnable work) {
        if (depth > 0) return bytesOf(depth - 1, work);
        long before = THREADS.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < THROWS; i++) work.run();
        return (THREADS.getCurrentThreadAllocatedBytes() - before) / THROWS;
    }

    static void report(String name, Runnable work) {
        bytesOf(0, work);
        System.out.println(name + ": " + (bytesOf(DEPTH, work) > DEPTH * 4 ? "trace" : "none"));
    }

    public static void main(String[] args) {
        report("dropped", () -> dropping(Throwing::fail));
        report("rethrown", () -> dropping(() -> cleaning(Throwing::fail)));
        report("returned", () -> quoting(() -> Integer.parseInt("x")));
        report("null", () -> testing(() -> nothing.hashCode()));
        report("kept", () -> keeping(Throwing::fail));
    }
}
