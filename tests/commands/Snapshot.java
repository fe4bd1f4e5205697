// Prints what would differ if the snapshot had fixed something that belongs to the run.
import java.lang.instrument.*;
import java.lang.invoke.*;
import java.lang.runtime.SwitchBootstraps;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.stream.*;

public class Snapshot {
    record Pair(String name, int value) {}

    public static class Agent {
        /** Classes that few starts need before an agent, and that `main` loads. */
        static final List<String> WATCHED = List.of("java/lang/runtime/ObjectMethods", "java/lang/reflect/Proxy", "sun/launcher/LauncherHelper");

        public static void premain(String options, Instrumentation instrumentation) {
            if (options != null) {
                for (Class<?> type : instrumentation.getAllLoadedClasses()) {
                    if (!type.isHidden() && !type.isArray()) System.out.println(type.getName());
                }
                Runtime.getRuntime().halt(0);
            }
            instrumentation.addTransformer(new ClassFileTransformer() {
                @Override
                public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                    if (name != null && WATCHED.contains(name)) System.out.println("loading ".concat(name));
                    return null;
                }
            });
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("result " + Stream.of(args).map(word -> new Pair(word, word.length())).collect(Collectors.toList()));
        System.out.println("cached 1000: " + (Integer.valueOf(1000) == Integer.valueOf(1000)));
        System.out.println("singletons: " + (List.of() == List.copyOf(new ArrayList<>())) + " " + ("java.base" == Object.class.getModule().getName().intern()));
        System.out.println("opened: " + String.class.getDeclaredField("value").trySetAccessible());
        Module own = Snapshot.class.getModule();
        System.out.println("exported: " + Object.class.getModule().isExported("jdk.internal.misc", own));
        System.out.println("native access: " + own.isNativeAccessEnabled());
        ModuleLayer.boot().findModule("java.sql").ifPresent(sql -> System.out.println(
            sql.isNativeAccessEnabled() + " " + ModuleLayer.boot().findModule("java.logging").get().canRead(sql)));
        System.out.println(new TreeSet<>(ModuleLayer.boot().modules().stream().map(Module::getName).toList()));
        System.out.println(System.getProperties().stringPropertyNames().stream().filter(name -> name.startsWith("jdk.module.")).toList());
        System.out.println("has java.sql: " + ModuleLayer.boot().findModule("java.sql").isPresent());
        System.out.println("has a logger: " + (Snapshot.class.getResource("/java/util/logging/Logger.class") != null) + " " + isPresent("java.util.logging.Logger"));
        System.out.println("asserts: " + HashSet.class.desiredAssertionStatus());
        System.out.println("proxy in " + Class.forName("java.lang.Runnable").getAnnotation(FunctionalInterface.class).getClass().getModule());
        System.out.println("switch on a long: " + switchOnLong());
        System.gc();
    }

    /** The library links this only with --enable-preview. */
    static Object switchOnLong() {
        try {
            var type = MethodType.methodType(int.class, long.class, int.class);
            return (int) SwitchBootstraps.typeSwitch(MethodHandles.lookup(), "switch", type, 4L, 5L).getTarget().invokeExact(5L, 0);
        } catch (Throwable refused) {
            return refused.getClass();
        }
    }

    static boolean isPresent(String name) {
        try {
            return Class.forName(name).getModule().getLayer() == ModuleLayer.boot();
        } catch (ClassNotFoundException e) {
            return false;
        }
    }
}
