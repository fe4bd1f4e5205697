// Whose stack a heap walk says that each local is on.
// flags: -agentpath:{built}/libstack_roots.so --enable-native-access=ALL-UNNAMED
// native: stack_roots.c
import module java.base;

public class StackRoots {
    static native String rootsOf(Class<?> type, Thread owner);
    static native int jniLocalsOf(Thread thread);

    static class OnUnmounted {}
    static class OnMounted {}
    static class OnPlatform {}

    static final Semaphore ready = new Semaphore(0), finished = new Semaphore(0);

    static void hold(Class<?> type) {
        Object held = type == OnUnmounted.class ? new OnUnmounted() : type == OnMounted.class ? new OnMounted() : new OnPlatform();
        ready.release();
        finished.acquireUninterruptibly();
        Reference.reachabilityFence(held);
    }

    // A class initialiser pins its virtual thread.
    static class Pinning {
        static { hold(OnMounted.class); }
    }

    static Thread waiting(Thread.Builder builder, Runnable body) throws InterruptedException {
        Thread thread = builder.start(body);
        ready.acquire();
        while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        return thread;
    }

    public static void main(String[] args) throws Exception {
        Thread unmounted = waiting(Thread.ofVirtual(), () -> hold(OnUnmounted.class));
        Thread mounted = waiting(Thread.ofVirtual(), () -> new Pinning());
        Thread platform = waiting(Thread.ofPlatform(), () -> hold(OnPlatform.class));
        System.out.println("unmounted:" + rootsOf(OnUnmounted.class, unmounted));
        System.out.println("mounted:" + rootsOf(OnMounted.class, mounted));
        System.out.println("platform:" + rootsOf(OnPlatform.class, platform));
        System.out.println("JNI locals that are the thread: " + jniLocalsOf(platform));
        finished.release(3);
    }
}
