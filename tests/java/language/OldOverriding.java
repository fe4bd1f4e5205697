// Up to Java 6, a class does not override past a package-private method of another package.
import module java.base;
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

public class OldOverriding extends ClassLoader {
    public static void main(String[] args) throws Exception {
        for (int version : new int[] {JAVA_6_VERSION, JAVA_7_VERSION}) {
            for (int top : new int[] {ACC_PUBLIC, 0}) {
                for (int middle : new int[] {ACC_PUBLIC, 0}) {
                    for (String bottom : List.of("one.Bottom", "two.Bottom")) {
                        OldOverriding loader = new OldOverriding();
                        Class<?> root = loader.define("one.Top", "java.lang.Object", top, JAVA_8_VERSION);
                        loader.define("one.Middle", "one.Top", middle, JAVA_8_VERSION);
                        Object receiver = loader.define(bottom, "one.Middle", ACC_PUBLIC, version).getConstructor().newInstance();
                        System.out.println(List.of(version, top, middle, bottom) + ": " + root.getMethod("call", root).invoke(null, receiver));
                    }
                }
            }
        }
    }

    Class<?> define(String name, String superclass, int access, int version) {
        ClassDesc self = ClassDesc.of(name), parent = ClassDesc.of(superclass);
        MethodTypeDesc naming = MethodTypeDesc.of(CD_String);
        byte[] bytes = ClassFile.of().build(self, b -> b.withVersion(version, 0).withSuperclass(parent)
            .withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC, c -> c.aload(0).invokespecial(parent, INIT_NAME, MTD_void).return_())
            .withMethodBody("name", naming, access, c -> c.ldc(name).areturn())
            .withMethodBody("call", MethodTypeDesc.of(CD_String, self), ACC_PUBLIC | ACC_STATIC, c ->
                c.aload(0).invokevirtual(self, "name", naming).areturn()));
        return defineClass(name, bytes, 0, bytes.length);
    }
}
