import java.util.Scanner;
import java.util.concurrent.CountDownLatch;

/** A virtual thread that spins on top of 100 frames, most of which are still frozen. */
public class HalfThawed {
    static final CountDownLatch SPINNING = new CountDownLatch(1);
    static volatile long sink;

    static void spin() {
        Thread.yield();
        SPINNING.countDown();
        while (true) sink++;
    }

    static void descend(int depth) {
        String label = "level " + depth;
        synchronized (label) {
            if (depth == 1) spin();
            else descend(depth - 1);
        }
        sink += label.length();
    }

    public static void main(String[] args) throws InterruptedException {
        Thread.ofVirtual().name("diver").start(() -> descend(100));
        SPINNING.await();
        System.out.println("ready");
        new Scanner(System.in).hasNextLine();
    }
}
