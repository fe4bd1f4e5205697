// What an agent sees of virtual threads and continuations that come and go, and of classes that go.
// flags: -agentpath:{built}/libmounting.so --enable-native-access=ALL-UNNAMED --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED -Djdk.virtualThreadScheduler.parallelism=1
// native: mounting.c
import module java.base;

public class Mounting {
    static native void listExtensions();
    static native void watch(Thread thread);
    static native void describe(Thread thread);
    static native void popCaller();
    static native void waitOnRawMonitor();
    static native void holdRawMonitor(boolean holds);
    static native void nameNoThread(Throwable exception);
    static native void lockForEver(Object object);
    static native boolean wasUnloaded();

    static class Doomed {}

    static final Object LOCK = new Object();

    public static void main(String[] args) throws Throwable {
        listExtensions();
        switching();
        yieldingFrames();
        Thread.startVirtualThread(() -> {
            Thread.currentThread().interrupt();
            waitOnRawMonitor();
            System.out.println("still interrupted " + Thread.currentThread().isInterrupted());
        }).join();
        yieldingWithRawMonitor();
        nameNoThread(new Error());
        unloading();
        endingWithMonitor();
    }

    // There is one carrier, so the last thread runs only if the one before it can unmount.
    static void endingWithMonitor() throws Exception {
        Thread.startVirtualThread(() -> lockForEver(new Object())).join();
        CompletableFuture<String> result = new CompletableFuture<>();
        Thread waiter = Thread.startVirtualThread(() -> System.out.println(result.join()));
        await(waiter, Thread.State.WAITING);
        Thread.startVirtualThread(() -> result.complete("the carrier is free"));
        waiter.join();
    }

    // The second thread must not keep the only carrier from the first, which has the monitor.
    static void yieldingWithRawMonitor() throws Exception {
        Thread second = Thread.ofVirtual().unstarted(() -> {
            holdRawMonitor(true);
            holdRawMonitor(false);
        });
        Thread.startVirtualThread(() -> {
            holdRawMonitor(true);
            second.start();
            Thread.yield();
            holdRawMonitor(false);
        }).join();
        second.join();
        System.out.println("both had the raw monitor");
    }

    static void travel() {
        LockSupport.park();
        synchronized (LOCK) {
            try { LOCK.wait(); } catch (InterruptedException e) { throw new AssertionError(e); }
        }
    }

    static void switching() throws Exception {
        // Nothing is left to be loaded or linked, which could unmount the watched thread.
        for (boolean watches : new boolean[] {false, true}) {
            Thread thread = Thread.ofVirtual().unstarted(Mounting::travel);
            if (watches) watch(thread);
            thread.start();
            await(thread, Thread.State.WAITING);
            if (watches) describe(thread);
            synchronized (LOCK) {
                LockSupport.unpark(thread);
                await(thread, Thread.State.BLOCKED);
            }
            await(thread, Thread.State.WAITING);
            synchronized (LOCK) { LOCK.notify(); }
            thread.join();
        }
    }

    static Class<?> scopeClass, continuationClass;
    static Object scope;

    static void yielder() {
        popCaller();
        try {
            continuationClass.getMethod("yield", scopeClass).invoke(null, scope);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void descend(int depth) {
        if (depth > 0) descend(depth - 1);
    }

    static void stayer() { popCaller(); }

    // A request does not outlast the yield, or it would hit whatever frame comes to that height.
    static void yieldingFrames() throws Exception {
        scopeClass = Class.forName("jdk.internal.vm.ContinuationScope");
        continuationClass = Class.forName("jdk.internal.vm.Continuation");
        scope = scopeClass.getConstructor(String.class).newInstance("scope");
        Object continuation = continuationClass.getConstructor(scopeClass, Runnable.class)
                .newInstance(scope, (Runnable) Mounting::yielder);
        for (int i = 0; i < 2; i++) {
            continuationClass.getMethod("run").invoke(continuation);
            descend(30);
        }
        stayer();
    }

    static void loadDoomed() throws Exception {
        URL[] path = {Mounting.class.getProtectionDomain().getCodeSource().getLocation()};
        try (var loader = new URLClassLoader(path, null)) { loader.loadClass("Mounting$Doomed").arrayType(); }
    }

    static void unloading() throws Exception {
        loadDoomed();
        while (!wasUnloaded()) {
            System.gc();
            Thread.sleep(10);
        }
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }
}
