// C code reads primitive fields without entering the VM. It must get the right values while objects move.
// flags: --enable-native-access=ALL-UNNAMED
// native: field_reads.c
import module java.base;

public class FieldReads {
    public static class Holder {
        static long shared = 1L << 40;
        int number = 7;
        volatile double fraction = 0.5;
    }

    static volatile Object garbage;

    /** Reads the three fields that many times through each kind of reference, and counts the wrong values. */
    static native int countWrong(Object holder, int repeats);

    public static void main(String[] args) throws Exception {
        System.loadLibrary("field_reads");
        byte[] bytes = FieldReads.class.getResourceAsStream("FieldReads$Holder.class").readAllBytes();
        Class<?> unloadable = new ClassLoader() {
            Class<?> define() { return defineClass(null, bytes, 0, bytes.length); }
        }.define();
        Thread collector = Thread.ofPlatform().start(() -> {
            for (int i = 0; i < 5; i++) {
                garbage = new byte[50_000];
                System.gc();
            }
        });
        int wrong = 0;
        do {
            for (Object holder : List.of(new Holder(), new Holder() {}, unloadable.getConstructor().newInstance())) wrong += countWrong(holder, 2_000);
        } while (collector.isAlive());
        System.out.println(wrong + " wrong");
    }
}
