// The boot loader's packages include none that only generated classes are in.
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Objects;

public class BootPackages {
    public static void main(String[] args) {
        Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (_, _, _) -> null);
        Package[] packages = Package.getPackages();
        System.out.println("missing: " + Arrays.stream(packages).filter(Objects::isNull).count());
        System.out.println("java.lang: " + Arrays.asList(packages).contains(Object.class.getPackage()));
    }
}
