// Work that the VM takes part in is tried with ever more stack, and then heap, from none up.
// It may fail for want of them, but must not go wrong in any other way, then or later.
// flags: -Xmx12m -Xss256k
import module java.base;
import java.lang.management.ManagementFactory;

public class Brink {
    interface Work {
        Object run() throws Throwable;
    }

    public static class Fresh implements Supplier<Object> {
        static int twice(int value) { return 2 * value; }

        public Object get() {
            IntUnaryOperator operator = Fresh::twice;
            return "got " + operator.applyAsInt(21) + new int[2][3].length;
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static final Object LOCK = new Object();
    static final ScopedValue<String> NAME = ScopedValue.newInstance();
    static final Throwable[] failures = new Throwable[64];
    static int failureCount;
    static Object[] ballast;
    static Object sink;
    static boolean escapes;

    // When they do escape, optimized code has to make the arrays after all.
    static int removedArrays(int value) {
        int[] locked = {value, 1, 2};
        long[] wide = new long[20];
        synchronized (locked) {
            if (escapes) sink = List.of(locked, wide);
            return locked[0] + locked[2] + (int) wide[3];
        }
    }

    static Object interruptedWait() {
        synchronized (LOCK) {
            try {
                Thread.currentThread().interrupt();
                LOCK.wait();
                return "woken";
            } catch (InterruptedException e) {
                return "interrupted";
            } finally {
                Thread.interrupted();
            }
        }
    }

    static Work catching(Class<?> expected, Work work) {
        return () -> {
            try {
                return work.run();
            } catch (Exception e) {
                if (e.getClass() != expected) throw e;
                return e.getMessage() != null;
            }
        };
    }

    static Map<String, Work> works(byte[] fresh) {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodType intToInt = MethodType.methodType(int.class, int.class);
        Map<String, Work> works = new LinkedHashMap<>();
        works.put("define", () -> ((Supplier<?>) new Loader().define(fresh).getConstructor().newInstance()).get());
        works.put("hidden", () -> lookup.defineHiddenClass(fresh, true).lookupClass().getDeclaredMethods().length);
        works.put("reflect", () -> Fresh.class.getDeclaredMethod("twice", int.class).invoke(null, 4));
        works.put("handle", () -> lookup.findStatic(Fresh.class, "twice", intToInt).invoke(5));
        works.put("null", catching(NullPointerException.class, () -> ((int[]) (sink = null))[0]));
        works.put("cast", catching(ClassCastException.class, () -> (Integer) LOCK));
        works.put("absent", catching(ClassNotFoundException.class, () -> Class.forName("no.Such")));
        works.put("walk", () -> StackWalker.getInstance().walk(frames -> frames.limit(40).count() > 0));
        works.put("dump", () -> ManagementFactory.getThreadMXBean().dumpAllThreads(true, false, 5).length > 0);
        works.put("wait", Brink::interruptedWait);
        works.put("yield", () -> { synchronized (LOCK) { Thread.yield(); return "back"; } });
        works.put("intern", () -> ("s" + System.nanoTime()).intern().charAt(0));
        works.put("arrays", () -> Array.newInstance(Fresh.class, 3, 3, 3).getClass().getName() + new long[5][5][5].clone().length);
        works.put("scoped", () -> ScopedValue.where(NAME, "bound").call(NAME::get));
        works.put("deoptimize", () -> { try { escapes = true; return removedArrays(5); } finally { escapes = false; } });
        return works;
    }

    // Null if it failed. The handler calls nothing, since there may be no room for that.
    static Object attempt(Work work) {
        try {
            return work.run();
        } catch (Throwable e) {
            failures[failureCount++ % failures.length] = e;
            return null;
        }
    }

    static Object atEndOfStack(Work work) {
        Object result;
        try {
            result = atEndOfStack(work);
        } catch (StackOverflowError e) {
            result = null;
        }
        return result != null ? result : attempt(work);
    }

    static Object atEndOfHeap(Work work) {
        for (int bytes = 1 << 16; bytes >= 64; bytes /= 32) {
            try {
                while (true) ballast = new Object[] {ballast, new byte[bytes]};
            } catch (OutOfMemoryError e) {
                continue;
            }
        }
        Object result = attempt(work);
        for (int freed = 1; result == null && ballast != null; freed *= 4) {
            for (int i = 0; i < freed && ballast != null; i++) ballast = (Object[]) ballast[0];
            result = attempt(work);
        }
        ballast = null;
        return result;
    }

    static boolean ranOut(Throwable e) { return e instanceof StackOverflowError || e instanceof OutOfMemoryError || e != null && ranOut(e.getCause()); }

    static void report(String name, Object result) {
        System.out.println(name + ": " + result + ", locked " + Thread.holdsLock(LOCK));
        for (Throwable e : failures) if (e != null && !ranOut(e)) System.out.println(e);
        Arrays.fill(failures, null);
    }

    public static void main(String[] args) throws Throwable {
        // Only this one has no run beforehand: the classes that it needs are ready from the start.
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        for (int i = 0; i < 100; i++) new WeakReference<>(LOCK, queue).enqueue();
        report("poll", atEndOfStack(() -> { queue.poll(); return "polled"; }));

        for (int i = 0; i < 20_000; i++) removedArrays(i);
        for (var each : works(Brink.class.getResourceAsStream("Brink$Fresh.class").readAllBytes()).entrySet()) {
            Work work = each.getValue();
            work.run();
            report(each.getKey(), atEndOfStack(work));
            Thread.ofVirtual().start(() -> report(each.getKey(), atEndOfStack(work))).join();
            report(each.getKey(), atEndOfHeap(work));
        }
    }
}
