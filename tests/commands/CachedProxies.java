// Makes proxies, pattern switches and a lambda in a loader of its own, and prints what they do. The test
// changes how the classes of Trouble.java are related.
import java.lang.instrument.*;
import java.net.*;
import java.security.ProtectionDomain;
import java.util.function.Supplier;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

public class CachedProxies {
    public interface Careful {
        Object work() throws Trouble.Narrow;
    }

    public interface Careless {
        Object work() throws Trouble.Wide;
    }

    enum Level { LOW, HIGH }

    public static class Guest implements Supplier<Object> {
        public Object get() {
            Supplier<ClassLoader> lambda = () -> getClass().getClassLoader();
            return lambda.get() == lambda.getClass().getClassLoader() && lambda.get() instanceof URLClassLoader;
        }
    }

    static String byClass(Object value) {
        return switch (value) {
            case Trouble.Wide _ -> "wide";
            case Number _ -> "number";
            default -> "other";
        };
    }

    static String byConstant(Level level, String text) {
        return switch (level) {
            case LOW -> "low";
            case Level _ -> switch (text) {
                case "a label" -> "label";
                case String _ -> "text";
            };
        };
    }

    /** With an option, changes the name that the library gives to a proxy's first field. */
    public static void premain(String options, Instrumentation instrumentation) {
        if (options == null) return;
        instrumentation.addTransformer(new ClassFileTransformer() {
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                if (!"java/lang/reflect/ProxyGenerator".equals(name)) return null;
                return new String(bytes, ISO_8859_1).replace("\1\0\2m0", "\1\0\2x0").getBytes(ISO_8859_1);
            }
        });
    }

    public static void main(String[] args) throws Exception {
        Class<?>[] interfaces = {Careful.class, Careless.class};
        Object proxy = java.lang.reflect.Proxy.newProxyInstance(CachedProxies.class.getClassLoader(), interfaces, (_, _, _) -> {
            throw new Trouble.Narrow();
        });
        System.out.println(proxy.getClass().getDeclaredFields()[0].getName());
        try {
            ((Careful) proxy).work();
        } catch (Exception e) {
            System.out.println(e.getClass());
        }
        System.out.println(byClass(new Trouble.Narrow()) + " " + byClass(1) + " " + byConstant(Level.LOW, "") + " " + byConstant(Level.HIGH, "a label"));
        URL[] path = {CachedProxies.class.getProtectionDomain().getCodeSource().getLocation()};
        Class<?> guest = new URLClassLoader(path, null).loadClass("CachedProxies$Guest");
        System.out.println(((Supplier<?>) guest.getConstructor().newInstance()).get());
    }
}
