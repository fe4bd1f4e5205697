import java.lang.annotation.*;
import java.util.*;
import java.util.concurrent.locks.LockSupport;
import java.util.function.*;

/** Its small classes are the seeds of the class file targets, and its runs leave caches and cores. */
public class Seeds {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Note {
        String text() default "é";
        Class<?>[] types() default {};
        RetentionPolicy policy() default RetentionPolicy.CLASS;
    }

    sealed interface Shape permits Circle, Square {
        default double area() { return 0.5; }
    }

    record Circle(@Note(text = "r", types = int.class) long radius, List<String> tags) implements Shape {}

    enum Square implements Shape { SMALL, LARGE }

    static class Constants<T extends Comparable<T>> implements Cloneable {
        static final int I = 1 << 20;
        static final long J = 1L << 40;
        static final float F = 1.5f;
        static final String S = "\0 \uD83D\uDE00";
        @Deprecated volatile T field;

        native void call(@Note int first, T[][] second) throws java.io.IOException;

        Object copy() throws CloneNotSupportedException { return clone(); }

        Runnable inner(int captured) {
            return new Runnable() { public void run() { System.out.println(captured); } };
        }
    }

    static class Branches {
        static long switches(int key, long total) {
            switch (key) { case 1: total++; case 2: total <<= key; break; case 3: return -total; }
            switch (key) { case -1000: total /= 3; break; case 1000: key += 300; }
            for (double step = 0; step < key; step++) total += step > 2 ? (float) step : (char) key;
            return total;
        }

        static Object arrays(boolean flag, byte[] bytes, long[] longs) {
            int[][] grid = new int[2][bytes[0]++];
            Object either = flag ? grid : new String[] {"a"};
            longs[1] = longs[0] += grid.length;
            return either instanceof Object[] ? (Object[]) either : null;
        }
    }

    static class Handlers {
        long count;

        Handlers(Object lock) { this(lock == null ? new StringBuilder(lock == null ? 1 : 2) : null, 0); }

        Handlers(StringBuilder text, int unused) {}

        long guarded(Object lock, Shape shape) {
            try {
                synchronized (lock) { synchronized (this) { return count++ + (long) shape.area(); } }
            } catch (IllegalStateException | ArithmeticException failure) {
                throw new RuntimeException(failure);
            } finally {
                count = 0;
            }
        }
    }

    static class Dynamic {
        static Supplier<String> describe(Object value) {
            return () -> switch (value) {
                case Square square when square == Square.SMALL -> "small " + square;
                case String text -> text;
                default -> null;
            };
        }
    }

    static final List<Object> KEPT = new ArrayList<>();
    static volatile Object sink;

    static int spin(int rounds, Runnable then) {
        int sum = 0;
        for (int i = 0; i < rounds; i++) sum += Branches.switches(i & 3, sum);
        synchronized (then) { then.run(); }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 20_000; i++) spin(4, () -> sink = new Circle(1, null));
        Dynamic.describe("text").get();
        if (args[0].equals("cache")) return;
        Thread.ofPlatform().daemon().start(() -> spin(4, LockSupport::park));
        Thread.ofVirtual().start(() -> spin(4, LockSupport::park));
        for (int i = 0; i < 3000; i++) KEPT.add(new Object[] {KEPT, new long[i % 50]});
        KEPT.add(new Object[70_000]);
        Thread.sleep(100);
        System.out.println("ready");
        for (int round = 0; args[0].equals("compacting"); round++) {
            for (int i = round % 7; i < 3000; i += 7) KEPT.set(i, new Object[] {KEPT, new long[i % 50]});
            System.gc();
        }
        while (true) spin(1000, () -> {});
    }
}
