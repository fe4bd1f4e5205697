// Threads that are stalled in different ways, for thread dumps.
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

public class Stalled {
    static final Object LOCK = new Object();

    static class Slow {
        static int field;

        static {
            start("second", Stalled::touch, Thread.State.RUNNABLE);
            System.out.println("ready");
            while (field == 0) LockSupport.park();
        }
    }

    static void touch() { Slow.field++; }

    static void start(String name, Runnable task, Thread.State state) {
        Thread thread = Thread.ofPlatform().name(name).daemon().start(task);
        while (thread.getState() != state) Thread.yield();
    }

    public static void main(String[] args) throws Exception {
        if (!args[0].isEmpty()) {
            for (int left = 100_000; left >= 0; left--) lockNew(left, args[0]);
            return;
        }
        synchronized (LOCK) {
            start("blocked", () -> { synchronized (LOCK) {} }, Thread.State.BLOCKED);
            touch();
        }
    }

    static void lockNew(int left, String file) throws Exception {
        synchronized (new Object()) { dumpAtLast(left, file); }
    }

    static void dumpAtLast(int left, String file) throws Exception {
        if (left != 0) return;
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(Path.of(file).toAbsolutePath().toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
    }
}
