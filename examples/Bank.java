import java.util.*;

/** A program with a leak and a deadlock, which docs/inspecting.md finds. */
public class Bank {
    static class Account {
        final String owner;
        long balance = 1_000_000;

        Account(String owner) { this.owner = owner; }
    }

    static class Session {
        final byte[] buffer = new byte[2048];

        void onRateChange() { buffer[0]++; }
    }

    static final List<Runnable> rateListeners = new ArrayList<>();

    static void serve() {
        Session session = new Session();
        rateListeners.add(session::onRateChange);
    }

    static void transfer(Account from, Account to, long amount) {
        synchronized (from) {
            synchronized (to) {
                from.balance -= amount;
                to.balance += amount;
            }
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 20_000; i++) serve();
        Account ada = new Account("Ada"), bob = new Account("Bob");
        new Thread(() -> { while (true) transfer(ada, bob, 5); }, "rent").start();
        new Thread(() -> { while (true) transfer(bob, ada, 3); }, "refunds").start();
        System.out.println("Running as process " + ProcessHandle.current().pid());
    }
}
