// Redefines a large class more often than metadata has room for its versions.
import module java.base;
import module java.instrument;

public class Redefining {
    static Instrumentation instrumentation;

    public static class Subject {
        public static int edition() { return -1; }
    }

    public static void premain(String options, Instrumentation given) { instrumentation = given; }

    static byte[] edition(int number) throws IOException {
        ClassModel model = ClassFile.of().parse(Redefining.class.getResourceAsStream("Redefining$Subject.class").readAllBytes());
        return ClassFile.of().transformClass(model, ClassTransform.transformingMethodBodies(
                method -> method.methodName().equalsString("edition"),
                ((CodeTransform) (_, _) -> {}).andThen(CodeTransform.endHandler(code -> code.loadConstant(number).ireturn())))
                .andThen(ClassTransform.endHandler(type -> type.with(SourceDebugExtensionAttribute.of(new byte[60_000])))));
    }

    public static void main(String[] args) throws Exception {
        long sum = 0;
        for (int number = 1; number <= Integer.parseInt(args[0]); number++) {
            instrumentation.redefineClasses(new ClassDefinition(Subject.class, edition(number)));
            for (int call = 0; call < 100; call++) sum += Subject.edition();
        }
        System.out.println(sum);
    }
}
