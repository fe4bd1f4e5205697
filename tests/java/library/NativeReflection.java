// Calls and arrays through the VM's own reflection, with every conversion and every refusal.
// flags: -Djdk.reflect.useNativeAccessorOnly=true
import module java.base;

public class NativeReflection {
    static final Object[] BOXES = {true, (byte) -1, 'a', (short) -2, 16_777_217, Long.MAX_VALUE, 1.5f, -0.0, "text", null};
    static final Class<?>[] TYPES = {boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class,
        double.class, String.class};

    static boolean same(boolean x) { return x; }
    static byte same(byte x) { return x; }
    static char same(char x) { return x; }
    static short same(short x) { return x; }
    static int same(int x) { return x; }
    static long same(long x) { return x; }
    static float same(float x) { return x; }
    static double same(double x) { return x; }
    static String same(String x) { return x; }
    static String many(long a, int b, double c, String d, float e, long f, byte g, Object h) { return "" + a + b + c + d + e + f + g + h; }

    interface Named { default String name() { return "default"; } }
    static class Base implements Named { private String secret() { return "base"; } }
    static class Derived extends Base {
        Derived() {}
        Derived(int code) { throw new IllegalStateException("code " + code); }
        @Override public String name() { return "derived"; }
        String secret() { return "derived"; }
    }
    static class Broken { static { if (true) throw new IllegalStateException(); } static void call() {} }

    public static void main(String[] args) throws Exception {
        for (Class<?> type : TYPES) {
            Method same = NativeReflection.class.getDeclaredMethod("same", type);
            Object array = Array.newInstance(type, 1);
            System.out.println("pass to " + type + ": " + forEachBox(box -> same.invoke(null, box)));
            System.out.println("store in " + type + ": " + forEachBox(box -> { Array.set(array, 0, box); return Array.get(array, 0); }));
            System.out.println("read from " + type + ": " + List.of(outcome(() -> Array.getBoolean(array, 0)), outcome(() -> (int) Array.getChar(array, 0)),
                outcome(() -> Array.getShort(array, 0)), outcome(() -> Array.getLong(array, 0)), outcome(() -> Array.getFloat(array, 0))));
            System.out.println("setShort in " + type + ": " + outcome(() -> { Array.setShort(array, 0, (short) -7); return Array.get(array, 0); }));
        }
        Method many = Stream.of(NativeReflection.class.getDeclaredMethods()).filter(m -> m.getName().equals("many")).findAny().orElseThrow();
        Method name = Named.class.getMethod("name");
        show("stack arguments", () -> many.invoke(null, 1, 2, 3, "4", 5, 6, (byte) 7, 8));
        show("too few", () -> many.invoke(null, 1));
        show("interface", () -> name.invoke(new Base()) + " " + name.invoke(new Derived()));
        show("private", () -> Base.class.getDeclaredMethod("secret").invoke(new Derived()));
        show("of an array", () -> Object.class.getMethod("getClass").invoke(new int[0]));
        show("wrong receiver", () -> name.invoke("text"));
        System.out.println("no receiver: " + outcome(() -> name.invoke(null)));
        show("constructor throws", () -> Derived.class.getDeclaredConstructor(int.class).newInstance('a'));
        show("initialiser throws", () -> Broken.class.getDeclaredMethod("call").invoke(null));
        show("polymorphic", () -> MethodHandle.class.getMethod("invokeExact", Object[].class).invoke(MethodHandles.zero(int.class), (Object) null));
        show("length of no array", () -> Array.getLength("text"));
        show("index", () -> Array.get(new int[1], 1));
        show("element type", () -> { Array.set(new String[1], 0, 1); return null; });
        show("array of void", () -> Array.newInstance(void.class, 1));
        show("negative length", () -> Array.newInstance(int.class, -3));
        show("no dimensions", () -> Array.newInstance(int.class, new int[0]));
    }

    interface BoxAction { Object apply(Object box) throws Exception; }

    static List<String> forEachBox(BoxAction action) {
        return Stream.of(BOXES).map(box -> outcome(() -> action.apply(box))).toList();
    }

    static String outcome(Callable<Object> action) {
        try {
            return String.valueOf(action.call());
        } catch (Exception e) {
            return e.getClass().getSimpleName().replaceAll("[a-z]", "");
        }
    }

    static void show(String name, Callable<Object> action) {
        try {
            System.out.println(name + ": " + action.call());
        } catch (Exception | LinkageError e) {
            System.out.println(name + ": " + e + (e.getCause() == null ? "" : " from " + e.getCause()));
        }
    }
}
