// ThreadInfo of one thread at a time: who owns what it waits for, and what a carrier waits for.
// flags: --add-opens=java.base/java.lang=ALL-UNNAMED
import module java.base;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;

public class SingleThreadInfo {
    static final Object LOCK = new Object();
    static volatile boolean done;

    public static void main(String[] args) throws Exception {
        // The owner changes, so what was learned of the first must not be believed of the second.
        for (String name : List.of("first owner", "second owner")) {
            Thread owner = Thread.ofPlatform().name(name).start(SingleThreadInfo::own);
            owner.join();
        }
        Thread waiter = Thread.ofPlatform().name("waiter").start(() -> {
            synchronized (LOCK) {
                try { LOCK.wait(); } catch (InterruptedException e) { throw new AssertionError(e); }
            }
        });
        await(waiter, Thread.State.WAITING);
        describe(waiter);
        synchronized (LOCK) {
            describe(waiter);
            LOCK.notify();
        }
        waiter.join();
        System.out.println("ended: " + info(waiter) + " " + ManagementFactory.getThreadMXBean().getThreadCpuTime(waiter.threadId()));
        carrier();
    }

    static void own() {
        synchronized (LOCK) {
            Thread blocked = Thread.ofPlatform().name("blocked").start(() -> { synchronized (LOCK) {} });
            await(blocked, Thread.State.BLOCKED);
            describe(blocked);
            System.gc();
            describe(blocked);
            describe(blocked);
        }
    }

    static void carrier() throws Exception {
        Thread virtual = Thread.ofVirtual().name("virtual").start(() -> { while (!done) Thread.onSpinWait(); });
        Field field = virtual.getClass().getDeclaredField("carrierThread");
        field.setAccessible(true);
        ThreadInfo info = null;
        while (info == null || info.getLockOwnerId() != virtual.threadId()) {
            Thread.sleep(1);
            if (field.get(virtual) instanceof Thread carrier) info = info(carrier);
        }
        System.out.println("carrier: " + info.getThreadState() + " for " + info.getLockInfo().getClassName() + " of " + info.getLockOwnerName());
        done = true;
        virtual.join();
    }

    static ThreadInfo info(Thread thread) { return ManagementFactory.getThreadMXBean().getThreadInfo(thread.threadId()); }

    static void describe(Thread thread) {
        ThreadInfo info = info(thread);
        System.out.println(info.getThreadName() + ": " + info.getThreadState() + ", on the lock "
                + (info.getLockInfo().getIdentityHashCode() == LOCK.hashCode()) + ", owned by " + info.getLockOwnerName());
    }

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }
}
