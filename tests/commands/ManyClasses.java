// Keeps a gigabyte of class files loaded.
import module java.base;

public class ManyClasses {
    public static void main(String[] args) throws Exception {
        byte[] bytes = ClassFile.of().build(ClassDesc.of("Large"), type -> type.with(SourceDebugExtensionAttribute.of(new byte[65_000])));
        List<Class<?>> kept = new ArrayList<>();
        while (kept.size() < 16_000) kept.add(MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass());
        System.out.println(kept.size());
    }
}
