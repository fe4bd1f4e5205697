// Loops that run while their class is being initialised check that at most once in an iteration, and other threads still wait.
// flags: -XX:CompileThresholdScaling=0.1
public class Initializers {
    static class Direct {
        static int seed = 1, sum;

        static int next() { return seed = seed * 1103515245 + 12345; }

        // ir in Initializers$Direct.<clinit> osr: inlines Initializers$Direct.next; no call_runtime; no guard !unresolved; no load in loops
        static {
            for (int i = 0; i < 20_000; i++) sum += next();
        }
    }

    // ir: 1 guard !unresolved; no call_runtime; no load ordered
    static void addWhileInitializing(int n) { Helped.sum += n * Helped.factor; }

    // ir: no guard; no load Initializers$Helped.LIMIT
    static int readThroughout() { return Helped.LIMIT; }

    // The reader fails the guard, and waits for the final value.
    // ir: 1 guard !unresolved
    static int readByAll() { return Helped.sum; }

    static class Helped {
        static final int LIMIT = Integer.parseInt("400");
        static final Thread READER = new Thread(Initializers::read);
        static int factor = 3, sum;

        static {
            for (int i = 0; i < readThroughout(); i++) addWhileInitializing(readByAll() & 7 | 1);
            READER.start();
            try {
                READER.join(20);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            sum = -sum;
        }
    }

    static volatile int seenByReader;

    static void read() { seenByReader = readByAll(); }

    public static void main(String[] args) throws InterruptedException {
        Helped.READER.join();
        long limits = 0;
        for (int i = 0; i < 400; i++) limits += readThroughout();
        System.out.println(Direct.sum + " " + Helped.sum + " " + seenByReader + " " + limits);
    }
}
