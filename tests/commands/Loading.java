// Loads classes in ways that need an option, an agent or a second run. See test_loading.py.
import module java.base;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import static java.lang.constant.ConstantDescs.*;

public class Loading {
    static final String VICTIM = "java/util/StringTokenizer";
    static Instrumentation agent;
    static Object ballast;

    interface Action { Object run() throws Throwable; }

    public static void premain(String options, Instrumentation given) { agent = given; }

    public static void main(String[] args) throws Throwable {
        switch (args[0]) {
            case "transformed" -> {
                agent.addTransformer(transformer(victim(c -> c.bipush(64).areturn())));
                report(() -> new StringTokenizer("a").nextElement());
            }
            case "transformed well" -> {
                agent.addTransformer(transformer(victim(c -> c.ldc("changed").areturn())));
                report(() -> new StringTokenizer("a").nextElement());
            }
            case "retransformed" -> {
                Class<?> loaded = StringTokenizer.class;
                agent.addTransformer(transformer(victim(c -> c.bipush(64).areturn())), true);
                report(() -> { agent.retransformClasses(loaded); return null; });
            }
            case "redefined" -> redefine(victim(c -> c.bipush(64).areturn()));
            case "redefined without code" -> redefine(victim(null));
            case "plain", "hidden" -> {
                byte[] bytes = Loading.class.getResourceAsStream("Loading$Twin.class").readAllBytes();
                Class<?> type = args[0].equals("plain") ? Twin.class : null;
                report(() -> (type != null ? type : MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass())
                    .getDeclaredConstructor().newInstance() != null);
            }
            case "duplicates" -> report(() -> MethodHandles.lookup().defineClass(ClassFile.of().build(ClassDesc.of("Twice"), b ->
                b.withField("f", CD_int, 0).withField("f", CD_int, 0))).getDeclaredFields().length);
            case "full heap" -> {
                try { Greedy.touch(); } catch (OutOfMemoryError e) { ballast = null; }
                try { Greedy.touch(); } catch (NoClassDefFoundError e) { System.out.println(e.getCause()); }
            }
            case "unconstructed loader" -> {
                ClassLoader loader = (ClassLoader) unsafe().allocateInstance(Loader.class);
                report(() -> Class.forName("java.lang.String", false, loader));
            }
            case "long name" -> report(() -> new Loader().define("A".repeat(65536)));
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    static class Twin {
        Twin() { accept(this); }
    }

    static void accept(Twin twin) {}

    static class Greedy {
        static { while (ballast != Greedy.class) ballast = new Object[] {ballast}; }
        static void touch() {}
    }

    static class Loader extends ClassLoader {
        Class<?> define(String name) { return defineClass(name, new byte[0], 0, 0); }
    }

    static sun.misc.Unsafe unsafe() throws ReflectiveOperationException {
        Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        return (sun.misc.Unsafe) field.get(null);
    }

    /** The victim's class file, with that code in `nextElement`. */
    static byte[] victim(Consumer<CodeBuilder> code) throws IOException {
        ClassModel original = ClassFile.of().parse(Object.class.getResourceAsStream("/" + VICTIM + ".class").readAllBytes());
        return ClassFile.of().transformClass(original, ClassTransform.transformingMethods(m -> m.methodName().equalsString("nextElement"),
            (method, part) -> {
                if (!(part instanceof CodeModel)) method.with(part);
                else if (code != null) method.withCode(code);
            }));
    }

    static ClassFileTransformer transformer(byte[] bytes) {
        return new ClassFileTransformer() {
            @Override public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] given) {
                return VICTIM.equals(name) ? bytes : null;
            }
        };
    }

    static void redefine(byte[] bytes) {
        report(() -> { agent.redefineClasses(new ClassDefinition(StringTokenizer.class, bytes)); return null; });
    }

    static void report(Action action) {
        try {
            System.out.println(action.run());
        } catch (Throwable problem) {
            System.out.println(problem.getClass().getSimpleName());
        }
    }
}
