// The soak server's lasting state, which is checked whenever it is touched: sessions that live long
// enough to get old, and accounts whose total never changes.
import module java.base;

public class Sessions {
    static final int COUNT = 8_192, ACCOUNTS = 64, OPENING_BALANCE = 1_000;

    static final class Account {
        int balance = OPENING_BALANCE;
    }

    record Session(Object token, int tokenHash, WeakReference<Object> weakToken, long[] data, int dataHash) {
        static Session open(RandomGenerator random) {
            Object token = new Object();
            long[] data = random.longs(random.nextInt(1, 1_000)).toArray();
            return new Session(token, token.hashCode(), new WeakReference<>(token), data, Arrays.hashCode(data));
        }

        boolean isIntact() { return token.hashCode() == tokenHash && weakToken.refersTo(token) && Arrays.hashCode(data) == dataHash; }
    }

    final AtomicReferenceArray<Session> sessions = new AtomicReferenceArray<>(
            Stream.generate(() -> Session.open(ThreadLocalRandom.current())).limit(COUNT).toArray(Session[]::new));
    final Account[] accounts = Stream.generate(Account::new).limit(ACCOUNTS).toArray(Account[]::new);

    void visit() {
        RandomGenerator random = ThreadLocalRandom.current();
        for (int i = 0; i < 4; i++) {
            if (!sessions.getAndSet(random.nextInt(COUNT), Session.open(random)).isIntact()) throw new AssertionError("a damaged session");
        }
        int from = random.nextInt(ACCOUNTS - 1);
        transfer(accounts[from], accounts[random.nextInt(from + 1, ACCOUNTS)], random.nextInt(-100, 101));
    }

    static void transfer(Account from, Account to, int amount) {
        synchronized (from) {
            synchronized (to) {
                int balance = from.balance;
                Thread.yield();
                from.balance = balance - amount;
                to.balance += amount;
            }
        }
    }

    void audit() {
        long total = totalFrom(0);
        if (total != ACCOUNTS * OPENING_BALANCE) throw new AssertionError("the accounts hold " + total);
    }

    // Holds all the locks at the deepest call.
    long totalFrom(int index) {
        if (index == ACCOUNTS) return 0;
        synchronized (accounts[index]) {
            return totalFrom(index + 1) + accounts[index].balance;
        }
    }
}
