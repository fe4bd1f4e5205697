// No thread runs a class while an agent is still hearing that it is prepared, so a debugger's first breakpoint is never missed.
// native: slow_preparation.c
// flags: -agentpath:{built}/libslow_preparation.so --enable-native-access=ALL-UNNAMED
public class SlowPreparation {
    static native boolean hasHeard();

    static class Late {
        static boolean run() { return hasHeard(); }
    }

    public static void main(String[] args) throws Exception {
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) threads[i] = Thread.ofPlatform().start(() -> System.out.println(Late.run()));
        for (Thread thread : threads) thread.join();
    }
}
