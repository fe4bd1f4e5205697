// Heap walks of both generations of JVMTI, allocation events, and the events of collections and of code.
// flags: -agentpath:{built}/libheap_and_code.so -Xmx64m -Xlog:disable --enable-native-access=ALL-UNNAMED
// native: heap_and_code.c
import module java.base;

public class HeapAndCode {
    static native void tag(Object object, long tag);
    static native void hold(Object object);
    static native String walk(String how, Object start);
    static native void objects(Object object, int hash);
    static native void sample(int interval);
    static native long sampled();
    static native void watchVm(boolean isOn);
    static native int collections();
    static native int compilations(boolean replay);
    static native int unloadings();
    static native int stubs();

    interface Limits { int LOW = 1; }
    static class Base { short small = 3; Object first; }

    static class Item extends Base implements Limits {
        static double rate = 0.5;
        static Object shared;
        long big = 1L << 40;
        Object second;
    }

    record Sampled(long a, long b, long c) {}

    public static class Hot implements IntUnaryOperator {
        public int applyAsInt(int x) { return hot(x); }
        static int hot(int x) { return x * 31 + 1; }
    }

    static volatile Object sink;

    public static void main(String[] args) throws Exception {
        walks();
        allocations();
        code();
    }

    static void walks() {
        Item item = new Item();
        item.first = new int[] {4, 5, 6};
        item.second = new Object[] {null, new String("hé€")};
        Item.shared = new Object();
        tag(item, 1);
        tag(item.first, 2);
        tag(item.second, 3);
        tag(((Object[]) item.second)[1], 4);
        tag(Item.shared, 5);
        tag(Item.class, 10);
        tag(Base.class, 11);
        tag(Limits.class, 12);
        tag(Thread.currentThread(), 20);
        hold(item.first);
        for (String how : List.of("follow", "follow from roots", "iterate", "old heap", "old instances", "old from object", "old from roots")) {
            System.out.println("-- " + how);
            walk(how, how.endsWith("roots") ? null : item).lines().sorted().distinct().forEach(System.out::println);
        }
        objects(item, System.identityHashCode(item));
    }

    static void allocations() {
        sample(0);
        for (int i = 0; i < 100_000 && sampled() == 0; i++) sink = new Sampled(i, i, i);
        long before = sampled();
        for (int i = 0; i < 100; i++) sink = new Sampled(i, i, i);
        System.out.println("sampled " + (sampled() - before) + " of 100");

        sample(64 * 1024);
        before = sampled();
        for (int i = 0; i < 1_000_000; i++) sink = new Sampled(i, i, i);
        long samples = sampled() - before;
        System.out.println("about 500 samples of 32 to 40 MB: " + (samples > 300 && samples < 900));
        sample(-1);

        watchVm(true);
        sink = Array.newInstance(Sampled.class, 3);
        sink = new Sampled[4];
        try { sink = new long[100_000_000]; } catch (OutOfMemoryError expected) {}
        watchVm(false);
        System.out.println("collections start and finish: " + (collections() > 0));
    }

    // HotSpot does not always compile the method by itself, or free that very code.
    static boolean goesOn(int round) { return round < 100 || System.getProperty("java.vm.name").startsWith("Bromo"); }

    static void code() throws Exception {
        boolean compiles = !System.getProperty("java.vm.info").contains("interpreted");
        if (compiles) compileInOwnLoader();
        for (int round = 0; compiles && unloadings() == 0 && goesOn(round); round++) {
            System.gc();
            Thread.sleep(10);
        }
        System.out.println("code came and went; stubs " + (stubs() > 0));
    }

    static void compileInOwnLoader() throws Exception {
        try (var loader = new URLClassLoader(new URL[] {HeapAndCode.class.getProtectionDomain().getCodeSource().getLocation()}, null)) {
            var hot = (IntUnaryOperator) loader.loadClass("HeapAndCode$Hot").getConstructor().newInstance();
            for (int round = 0; compilations(false) == 0 && goesOn(round); round++) sink = IntStream.range(0, 10_000).map(hot).sum();
            if (compilations(false) != 0 && compilations(true) == 0) System.out.println("not told again");
        }
    }
}
