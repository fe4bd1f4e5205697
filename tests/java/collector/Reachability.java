// The order in which references are cleared and finalizers run, and what keeps a class loaded.
// flags: -Xmx32m
import java.io.*;
import java.lang.invoke.*;
import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

public class Reachability {
    static final BlockingQueue<Object> revived = new LinkedBlockingQueue<>();
    static volatile Object garbage;

    static class Phoenix {
        final int[] contents = {42};

        @Override
        @SuppressWarnings("removal")
        protected void finalize() { revived.add(this); }
    }

    public static class Guest {
        static final byte[] BALLAST = new byte[100_000];
    }

    static final class OneShot extends ClassLoader {
        OneShot() { super(null); }

        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static boolean isCollected(Reference<?> reference) {
        for (int i = 0; i < 3 && !reference.refersTo(null); i++) System.gc();
        return reference.refersTo(null);
    }

    static void finalization() throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Reference<Object> weak = new WeakReference<>(garbage = new Phoenix());
        Reference<Object> phantom = new PhantomReference<>(garbage, queue);
        garbage = null;
        System.gc();
        garbage = revived.take();
        System.out.println("revived " + ((Phoenix) garbage).contents[0] + ", weak cleared " + weak.refersTo(null)
                + ", phantom cleared " + isCollected(phantom));
        garbage = null;
        while (queue.remove(10) == null) System.gc();
        System.out.println("phantom cleared " + phantom.refersTo(null) + ", finalized again " + !revived.isEmpty());
    }

    static void softReferences() {
        Reference<Object> recent = new SoftReference<>(new int[1]);
        System.out.println("recent soft reference cleared " + isCollected(recent));
        List<Reference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 1000; i++) cache.add(new SoftReference<>(new byte[100_000]));
        System.out.println("oldest of 100 MB cleared " + cache.getFirst().refersTo(null));
    }

    static void internedStrings() {
        String kept = ("kept" + System.nanoTime()).intern();
        Reference<String> dropped = new WeakReference<>(("dropped" + System.nanoTime()).intern());
        System.out.println("interned string collected " + isCollected(dropped)
                + ", kept one is the same " + (new String(kept).intern() == kept));
    }

    static Reference<Object> hold(Object key, Object held) {
        garbage = held;
        return new WeakReference<>(key);
    }

    static void unloading(String holder, Callable<Class<?>> definer, Function<Class<?>, Object> toHeld) throws Exception {
        Class<?> type = definer.call();
        Reference<Object> reference = hold(type, toHeld.apply(type));
        type = null;
        boolean early = isCollected(reference);
        garbage = null;
        System.out.println(holder + ": unloaded while held " + early + ", afterwards " + isCollected(reference));
    }

    static Object instanceOf(Class<?> type) {
        try {
            return type.getConstructor().newInstance();
        } catch (ReflectiveOperationException problem) {
            throw new AssertionError(problem);
        }
    }

    public static void main(String[] args) throws Exception {
        finalization();
        softReferences();
        internedStrings();

        byte[] guest;
        try (InputStream in = Reachability.class.getResourceAsStream("Reachability$Guest.class")) {
            guest = in.readAllBytes();
        }
        Callable<Class<?>> inLoader = () -> new OneShot().define(guest);
        Callable<Class<?>> hidden = () -> MethodHandles.lookup().defineHiddenClass(guest, true).lookupClass();
        unloading("instance", inLoader, Reachability::instanceOf);
        unloading("loader", inLoader, Class::getClassLoader);
        unloading("empty array", inLoader, type -> java.lang.reflect.Array.newInstance(type, 0, 0));
        unloading("hidden instance", hidden, Reachability::instanceOf);
        unloading("hidden array class", hidden, Class::arrayType);
    }
}
