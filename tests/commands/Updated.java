// Uses what updates of the class library have changed.
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.file.*;
import java.util.concurrent.locks.ReentrantLock;

public class Updated {
    static int read(WeakReference<int[]> reference) {
        return reference.get()[0];
    }

    public static void main(String[] args) throws Exception {
        int[] held = {1};
        var reference = new WeakReference<>(held);
        var dead = new WeakReference<>(new Object());
        int sum = 0;
        for (int i = 0; i < 1_000_000; i++) sum += read(reference);
        System.gc();
        System.out.println(sum + " " + (reference.get() == held) + " " + dead.get());

        var lock = new ReentrantLock();
        lock.lock();
        Thread waiter = Thread.ofPlatform().daemon().start(lock::lock);
        while (waiter.getState() != Thread.State.WAITING) Thread.sleep(1);
        Path dump = Path.of("threads.txt").toAbsolutePath();
        Files.deleteIfExists(dump);
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
            .dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        for (String line : Files.readAllLines(dump)) {
            if (line.contains("NonfairSync")) System.out.println(line.replaceAll("@\\w+", ""));
        }
    }
}
