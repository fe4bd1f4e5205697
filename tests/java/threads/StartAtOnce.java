// Threads start threads at once, before their own parents have come back from Thread.start.
import module java.base;

public class StartAtOnce {
    static final int DEPTH = 8;
    static final AtomicInteger ended = new AtomicInteger();

    static void branch(int depth) {
        try {
            List<Thread> children = new ArrayList<>();
            while (depth < DEPTH && children.size() < 2) children.add(Thread.ofPlatform().start(() -> branch(depth + 1)));
            for (Thread child : children) child.join();
            ended.incrementAndGet();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) {
        branch(0);
        System.out.println(ended + " threads ended");
    }
}
