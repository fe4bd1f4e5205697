import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;
import jdk.jfr.*;

/** Goes through phases that a recording must tell apart, in two chunks, or else hangs with events in memory. */
public class Recorded {
    static final String HOSTILE = "</script><img src=x onerror=document.title=1> é\uD83D\uDE00";
    static final long PHASE_MILLIS = 300;
    static volatile Object sink;

    static class Ledger {}

    @Name("Order")
    static class Order extends Event {
        int number;
    }

    static long spin() {
        long end = System.nanoTime() + PHASE_MILLIS * 1_000_000, sum = 1;
        while (System.nanoTime() < end) for (int i = 0; i < 100_000; i++) sum = sum * 31 + (sum >>> 7);
        return sum;
    }

    static void early() { sink = spin(); }
    static void late() { sink = spin(); }
    static void allocate() { for (int i = 0; i < 200_000; i++) sink = new long[100]; }
    static void post(Ledger ledger) { synchronized (ledger) { sink = ledger; } }
    static void audit(Lock lock) { lock.lock(); lock.unlock(); }

    static void contend() throws InterruptedException {
        Ledger ledger = new Ledger();
        ReentrantLock lock = new ReentrantLock();
        Thread poster = new Thread(() -> post(ledger), HOSTILE), auditor = new Thread(() -> audit(lock), "auditor");
        lock.lock();
        synchronized (ledger) {
            poster.start();
            auditor.start();
            while (poster.getState() != Thread.State.BLOCKED || auditor.getState() != Thread.State.WAITING) Thread.sleep(1);
            new LinkedBlockingQueue<>().poll(PHASE_MILLIS, TimeUnit.MILLISECONDS);
        }
        lock.unlock();
        poster.join();
        auditor.join();
    }

    static void order(int from, int to) {
        for (int number = from; number < to; number++) {
            Order order = new Order();
            order.number = number;
            order.commit();
        }
    }

    /** The start of any recording ends the chunk. */
    static void endChunk() {
        try (Recording other = new Recording()) { other.start(); }
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("phases")) {
            early();
            allocate();
            endChunk();
            contend();
            System.gc();
            late();
            return;
        }
        order(0, 100);
        if (args[0].equals("chunks")) endChunk();
        order(100, 200);
        System.out.println("ready");
        System.in.read();
    }
}
