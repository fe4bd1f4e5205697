import java.util.concurrent.locks.ReentrantLock;
import one.profiler.AsyncProfiler;

/** Each of async-profiler's modes must blame the one method that does what it measures. */
public class Sampled extends Garbage {
    static final Object lock = new Object();
    static final ReentrantLock fairLock = new ReentrantLock(true);
    static volatile long sum;

    static void compute() {
        for (int i = 0; i < 100_000; i++) sum += i;
    }

    static void allocate() {
        for (int i = 0; i < 1000; i++) dropped = new long[100];
    }

    static void pause() {
        try {
            Thread.sleep(2);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void contend() {
        synchronized (lock) {
            pause();
        }
    }

    static void queue() {
        fairLock.lock();
        try {
            pause();
        } finally {
            fairLock.unlock();
        }
    }

    static void repeat(Runnable step) {
        for (long end = System.nanoTime() + 1_500_000_000L; System.nanoTime() < end; ) step.run();
    }

    static void profile(String settings, String culprit, Runnable step) throws Exception {
        var profiler = AsyncProfiler.getInstance();
        profiler.execute("start," + settings);
        Thread other = Thread.ofPlatform().start(() -> repeat(step));
        repeat(step);
        other.join();
        profiler.stop();
        double all = 0, blamed = 0;
        for (String stack : profiler.execute("collapsed").lines().filter(line -> line.contains("Sampled.repeat")).toList()) {
            long samples = Long.parseLong(stack.substring(stack.lastIndexOf(' ') + 1));
            all += samples;
            if (stack.contains("Sampled." + culprit)) blamed += samples;
        }
        check(settings + " has samples of " + culprit, all >= 20);
        checkNear(settings + " blames " + culprit, blamed, all, 0.1);
    }

    public static void main(String[] args) throws Exception {
        profile("event=cpu,interval=2ms", "compute", Sampled::compute);
        profile("event=wall,interval=10ms", "pause", Sampled::pause);
        profile("event=alloc", "allocate", Sampled::allocate);
        profile("event=lock,lock=0", "contend", () -> { contend(); pause(); });
        profile("event=lock,lock=0", "queue", Sampled::queue);
    }
}
