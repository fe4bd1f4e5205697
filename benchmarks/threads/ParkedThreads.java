// A million virtual threads, all parked at once.
import module java.base;

public class ParkedThreads {
    static final int THREADS = 1_000_000;

    public static void main(String[] args) throws Exception {
        CountDownLatch parked = new CountDownLatch(THREADS), go = new CountDownLatch(1), done = new CountDownLatch(THREADS);
        for (int i = 0; i < THREADS; i++) {
            Thread.startVirtualThread(() -> {
                parked.countDown();
                try {
                    go.await();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
                done.countDown();
            });
        }
        parked.await();
        go.countDown();
        done.await();
        System.out.println(THREADS + " threads parked and ended");
    }
}
