// Retransforms a class of the application, with other code each time, and now and then one of the JDK.
import module java.base;
import module java.instrument;

public class Agent implements ClassFileTransformer {
    static Instrumentation instrumentation;
    static volatile int edition;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
        instrumentation.addTransformer(new Agent(), true);
    }

    static void retransform() throws UnmodifiableClassException {
        edition++;
        instrumentation.retransformClasses(Tariff.class);
        if (Tariff.edition() != edition) throw new AssertionError(Tariff.edition() + " after redefinition " + edition);
        if (edition % 50 == 0) instrumentation.retransformClasses(TreeMap.class, Server.application.getClass());
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        if (redefined == null || !name.equals("Tariff")) return null;
        CodeTransform stamp = CodeTransform.endHandler(code -> code.loadConstant(edition).ireturn());
        CodeTransform dropAll = (_, _) -> {};
        return ClassFile.of().transformClass(ClassFile.of().parse(bytes), ClassTransform.transformingMethodBodies(
                method -> method.methodName().equalsString("edition"), dropAll.andThen(stamp)));
    }
}
