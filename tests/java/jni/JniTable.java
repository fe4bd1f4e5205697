// The JNI functions that Jni.java leaves out: every primitive type, reflection, class definition, rebinding, errors.
// flags: --enable-native-access=ALL-UNNAMED -Xmx64m
// native: jni_table.c
import module java.base;

public class JniTable {
    static { System.loadLibrary("jni_table"); }

    static native int emptySlots();
    static native void copyEveryType(Class<?> type, Object from, Object to);
    static native Object[] reverseEveryArray(Object[] arrays);
    static native String callThrough(Object target, Class<?> declarer);
    static native Object throughIds(Member member, boolean isField);
    static native Class<?> define(String name, ClassLoader loader, byte[] bytes);
    static native Class<?> find(String name);
    static native Object allocate(Class<?> type);
    static native String relations(Class<?> one, Class<?> other);
    static native Module moduleOf(Class<?> type);
    static native String region(String text, int start, int length);
    static native void bind(int which);
    static native int rebound();
    static native void misuse(int how);
    static native int churn(int rounds);

    static class Values {
        static boolean sZ; static byte sB; static char sC; static short sS; static int sI; static long sJ; static float sF; static double sD;
        boolean Z; byte B; char C; short S; int I; volatile long J; float F; double D;

        boolean echo(boolean v) { return v; }
        byte echo(byte v) { return v; }
        char echo(char v) { return v; }
        short echo(short v) { return v; }
        int echo(int v) { return v; }
        long echo(long v) { return v; }
        float echo(float v) { return v; }
        double echo(double v) { return v; }

        @Override public String toString() { return List.of(Z, B, (int) C, S, I, J, F, D, sZ, sB, (int) sC, sS, sI, sJ, sF, sD).toString(); }
    }

    interface Named { default String name() { return "default"; } }
    static class Plain implements Named {}
    static class Renamed extends Plain { @Override public String name() { return "override"; } }
    static class Lazy { static { System.out.println("Lazy is initialised"); } }
    public static class Defined { @Override public String toString() { return "defined"; } }

    public static void main(String[] args) throws Exception {
        show("empty slots", JniTable::emptySlots);

        Values from = new Values(), to = new Values();
        from.Z = true; from.B = -2; from.C = 0xfffe; from.S = -3; from.I = -4; from.J = Long.MIN_VALUE + 5; from.F = -0f; from.D = 1e300;
        copyEveryType(Values.class, from, to);
        show("fields", () -> to);
        show("arrays", () -> Arrays.deepToString(reverseEveryArray(new Object[] {
            new boolean[] {true, false}, new byte[] {1, -1}, new char[] {'a', 'é'}, new short[] {1, -1},
            new int[] {1, 2, 3}, new long[] {1, Long.MIN_VALUE}, new float[] {1, -0f}, new double[0]})));

        show("inherited default", () -> callThrough(new Plain(), Plain.class));
        show("overridden default", () -> callThrough(new Renamed(), Named.class));
        show("null receiver", () -> callThrough(null, Named.class));
        show("method id", () -> throughIds(Renamed.class.getMethod("name"), false));
        show("constructor id", () -> throughIds(Defined.class.getConstructor(), false));
        show("field id", () -> throughIds(Values.class.getDeclaredField("J"), true));

        byte[] bytes = JniTable.class.getResourceAsStream("JniTable$Defined.class").readAllBytes();
        ClassLoader loader = new ClassLoader(null) {};
        show("defined", () -> define("JniTable$Defined", loader, bytes).getClassLoader() == loader);
        show("defined twice", () -> define(null, loader, bytes));
        show("wrong name", () -> define("Other", new ClassLoader(null) {}, bytes));
        show("truncated", () -> define(null, new ClassLoader(null) {}, Arrays.copyOf(bytes, 30)));
        for (String name : List.of("JniTable$Lazy", "[[I", "[Ljava/lang/String;", "java.lang.String", "")) show("find " + name, () -> find(name));
        for (Class<?> type : List.of(Plain.class, Named.class, Number.class, int[].class)) show("allocate " + type, () -> allocate(type).getClass());
        List<Class<?>> types = List.of(int.class, Named.class, Renamed.class, Renamed[].class, Object[].class, Object.class);
        for (Class<?> one : types) show("relations of " + one, () -> types.stream().map(other -> relations(one, other)).toList());
        show("module", () -> moduleOf(String[].class));

        for (String text : List.of("aé\0z", "a€\ud83d\ude00")) {
            for (int[] part : new int[][] {{1, 2}, {4, 0}, {3, 2}, {-1, 1}, {1, Integer.MAX_VALUE}}) {
                show("region " + Arrays.toString(part), () -> region(text, part[0], part[1]).chars().boxed().toList());
            }
        }

        for (int which : new int[] {0, 1, 2, 0}) {
            bind(which);
            show("bound to " + which, () -> IntStream.range(0, 20_000).map(i -> rebound()).distinct().boxed().toList());
        }
        for (int how = 0; how < 7; how++) {
            int chosen = how;
            show("misuse " + how, () -> { misuse(chosen); return "nothing"; });
        }
        show("deleted references are reused and free their objects", () -> churn(5_000_000));
    }

    static void show(String what, Callable<Object> action) {
        try {
            System.out.println(what + ": " + action.call());
        } catch (Throwable t) {
            System.out.println(what + ": " + t.getClass());
        }
    }
}
