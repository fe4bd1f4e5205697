import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** Threads yield, block, throw and allocate at random depths, while another keeps walking their stacks. */
public class Churn {
    static final Object LOCK = new Object();
    static volatile Object garbage;
    static volatile boolean isOver;

    static void descend(int depth, SplittableRandom random) {
        long[] own = {depth};
        String label = "level " + depth;
        try {
            if (depth > 0 && depth % 50 == 0) {
                synchronized (own) {
                    descend(depth - 1, random);
                }
            } else if (depth > 0) {
                descend(depth - 1, random);
            }
        } catch (IllegalStateException thrown) {
            if (depth % 97 != 0) throw thrown;
        }
        switch (random.nextInt(depth == 0 ? 6 : 200)) {
            case 0 -> Thread.yield();
            case 1 -> garbage = new byte[30_000];
            case 2 -> {
                synchronized (LOCK) {
                    Thread.yield();
                }
            }
            case 3 -> throwThrough(depth % 5 == 0 ? 100 : -1);
            case 4 -> LockSupport.parkNanos(1000);
            default -> {}
        }
        if (own[0] != depth || !label.equals("level " + depth)) throw new AssertionError(depth);
    }

    static void throwThrough(int frames) {
        if (frames == 0) throw new IllegalStateException();
        if (frames > 0) throwThrough(frames - 1);
    }

    public static void main(String[] args) throws Exception {
        List<FutureTask<Object>> tasks = new ArrayList<>();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
            var random = new SplittableRandom(i);
            tasks.add(new FutureTask<>(() -> {
                while (!isOver) {
                    try {
                        descend(random.nextInt(900), random);
                    } catch (IllegalStateException thrown) {
                        garbage = thrown;
                    }
                }
            }, null));
            threads.add((i < 3 ? Thread.ofPlatform() : Thread.ofVirtual()).start(tasks.getLast()));
        }
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            Thread.sleep(2);
            threads.get(i % threads.size()).getStackTrace();
        }
        isOver = true;
        for (FutureTask<Object> task : tasks) task.get();
        System.out.println("intact");
    }
}
