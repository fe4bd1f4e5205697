// Every way in which a program can get at a trace, once the code that throws is hot.
// flags: -XX:-OmitStackTraceInFastThrow
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

public class HotStackTraces {
    static Throwable seen;
    static String text;
    static Object nothing;
    static int zero, cleanups;

    static class Plain extends RuntimeException {}
    static class Published extends RuntimeException { Published() { seen = this; } }
    static class PublishedLate extends Plain { PublishedLate() { if (zero == 0) remember(this); } }
    static class Holder extends RuntimeException { Throwable inner = new Plain(); }
    static class Nested extends RuntimeException {
        Throwable inner;
        Nested(boolean isOuter) { if (isOuter) inner = new Nested(false); }
    }
    static class Selfish extends RuntimeException { Throwable self = this; }
    static class Located extends RuntimeException { public String getMessage() { return getStackTrace()[0].getMethodName(); } }
    static class Filling extends RuntimeException { public Throwable fillInStackTrace() { return seen = super.fillInStackTrace(); } }
    static class ThrowsItself extends RuntimeException { ThrowsItself() { throw this; } }

    static void remember(Throwable e) { seen = e; }
    static RuntimeException make() { return new Plain(); }
    static RuntimeException makeAndKeep() { RuntimeException e = new Plain(); seen = e; return e; }
    static void fail() { throw new Plain(); }
    static void dropping(Runnable work) { try { work.run(); } catch (RuntimeException e) { cleanups++; } }
    static void keeping(Runnable work) { try { work.run(); } catch (RuntimeException e) { seen = e; } }
    static void cleaning(Runnable work) { try { work.run(); } finally { cleanups++; } }
    static void locking(Runnable work) { synchronized (HotStackTraces.class) { work.run(); } }
    static Throwable returning(Runnable work) { try { work.run(); return null; } catch (RuntimeException e) { return e; } }
    static void messageOf(Runnable work) { try { work.run(); } catch (RuntimeException e) { text = e.getMessage(); } }

    static void keptInALaterHandler() {
        RuntimeException first = null;
        try {
            try { fail(); } catch (Plain e) { first = e; }
            cleanups /= zero;
        } catch (ArithmeticException e) {
            seen = first;
        }
    }

    static void keptInTheNextRound() {
        Throwable last = null;
        for (int i = 0; i < 2; i++) {
            seen = last;
            try { fail(); } catch (Plain e) { last = e; }
        }
    }

    static void thrownFromTwoPlaces() {
        RuntimeException e = new Plain();
        try { if (zero != 0) throw e; } catch (Plain dropped) { return; }
        throw e;
    }

    static void check(String name, Runnable work) {
        Set<String> outcomes = new TreeSet<>();
        for (int i = 0; i < 3000; i++) {
            seen = null;
            text = null;
            work.run();
            StackTraceElement[] trace = seen == null || i % 100 != 99 ? null : seen.getStackTrace();
            if (text != null) outcomes.add(text);
            if (trace != null) outcomes.add(seen + " at line " + trace[0].getLineNumber() + " of " + trace.length);
        }
        System.out.println(name + ": " + outcomes);
    }

    public static void main(String[] args) {
        check("kept", () -> keeping(HotStackTraces::fail));
        check("dropped", () -> dropping(HotStackTraces::fail));
        check("through finally", () -> dropping(() -> keeping(() -> cleaning(() -> locking(HotStackTraces::fail)))));
        check("returned by a handler", () -> seen = returning(HotStackTraces::fail));
        check("returned by its maker", () -> keeping(() -> { throw make(); }));
        check("kept by its maker", () -> dropping(() -> { throw makeAndKeep(); }));
        check("published", () -> dropping(() -> { throw new Published(); }));
        check("published late", () -> dropping(() -> { throw new PublishedLate(); }));
        check("in a field", () -> { try { throw new Holder(); } catch (Holder e) { seen = e.inner; } });
        check("in a field of its own class", () -> { try { throw new Nested(true); } catch (Nested e) { seen = e.inner; } });
        check("in its own field", () -> { try { throw new Selfish(); } catch (Selfish e) { seen = e.self; } });
        check("in its message", () -> messageOf(() -> { throw new Located(); }));
        check("filling", () -> dropping(() -> { throw new Filling(); }));
        check("throws itself", () -> keeping(() -> dropping(() -> keeping(() -> new ThrowsItself()))));
        check("a cause", () -> { try { throw new IllegalStateException(new Plain()); } catch (RuntimeException e) { seen = e.getCause(); } });
        check("a later handler", HotStackTraces::keptInALaterHandler);
        check("the next round", HotStackTraces::keptInTheNextRound);
        check("two places", () -> keeping(HotStackTraces::thrownFromTwoPlaces));
        check("another class", () -> keeping(() -> { try { fail(); } catch (ArithmeticException e) { cleanups++; } }));
        check("a future", () -> dropping(() -> { FutureTask<?> task = new FutureTask<>(HotStackTraces::fail, null); task.run(); seen = task.exceptionNow(); }));
        check("a plain message", () -> messageOf(() -> Integer.parseInt("x")));
        check("a null's message", () -> messageOf(() -> nothing.hashCode()));
        check("a division's message", () -> messageOf(() -> cleanups /= zero));
        check("a null", () -> keeping(() -> cleaning(() -> nothing.hashCode())));
        check("an index", () -> keeping(() -> cleanups = (new int[zero])[1]));
        check("a class", () -> { try { cleaning(() -> cleanups = (Integer) (Object) args); } catch (RuntimeException e) { text = e.getClass().getName(); } });
    }
}
