// What an agent hears of classes before the modules are there, and while it redefines one as it loads.
// flags: -agentpath:{built}/libclass_events.so --enable-native-access=ALL-UNNAMED
// native: class_events.c
import module java.base;

public class ClassEvents {
    static native void sayWhatStartedEarly();
    static native String redefine(Class<?> type, byte[] bytes);
    static native void askOddThings(Class<?> pool, Class<?> wide);

    static class Retransformed {
        static int wide() { return 1000; }
    }

    static class Redefined {}

    record Pair(List<String> names) {}

    public static void main(String[] args) throws Exception {
        sayWhatStartedEarly();
        System.out.println(Retransformed.wide());
        new Redefined();
        askOddThings(Class.forName("jdk.internal.reflect.ConstantPool"), Retransformed.class);
        String pair = new String(Pair.class.getResourceAsStream("ClassEvents$Pair.class").readAllBytes(), StandardCharsets.ISO_8859_1);
        for (String element : List.of("String", "Object")) {
            byte[] bytes = pair.replace("<Ljava/lang/String;>", "<Ljava/lang/" + element + ";>").getBytes(StandardCharsets.ISO_8859_1);
            System.out.println("a component of " + element + ": " + redefine(Pair.class, bytes));
        }
    }
}
