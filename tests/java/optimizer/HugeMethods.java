// Methods near the size limit: one is optimized, and one with thousands of live locals is over the
// optimizer's budget and stays in baseline code. A chain of tiny methods must not inline for ever.
// flags: -Xbatch -XX:CompileThresholdScaling=0.05
import static java.lang.constant.ConstantDescs.*;

import module java.base;

public class HugeMethods {
    static final MethodTypeDesc INT_TO_INT = MethodTypeDesc.of(CD_int, CD_int);
    static final ClassDesc GENERATED = ClassDesc.of("Generated");

    public static void main(String[] args) throws Throwable {
        byte[] bytes = ClassFile.of().build(GENERATED, type -> {
            type.withMethodBody("manyCases", INT_TO_INT, ClassFile.ACC_STATIC, HugeMethods::manyCases);
            type.withMethodBody("manyLocals", INT_TO_INT, ClassFile.ACC_STATIC, HugeMethods::manyLocals);
            addDoublingChain(type, 16);
        });
        var lookup = MethodHandles.lookup();
        Class<?> generated = lookup.defineClass(bytes);
        for (String name : List.of("manyCases", "manyLocals", "link0")) {
            MethodHandle method = lookup.findStatic(generated, name, MethodType.methodType(int.class, int.class));
            int sum = 0;
            for (int i = 0; i < 250; i++) sum = sum * 31 + (int) method.invokeExact(i * 7);
            System.out.println(name + ": " + sum);
        }
    }

    static void manyCases(CodeBuilder code) {
        List<SwitchCase> cases = IntStream.range(0, 2_500).mapToObj(i -> SwitchCase.of(i, code.newLabel())).toList();
        Label otherwise = code.newLabel();
        code.iload(0).tableswitch(otherwise, cases);
        for (SwitchCase each : cases) code.labelBinding(each.target()).iload(0).sipush(each.caseValue()).imul().ireturn();
        code.labelBinding(otherwise).iconst_m1().ireturn();
    }

    // Each division is a guard whose state holds every local.
    static void manyLocals(CodeBuilder code) {
        int count = 3_000;
        for (int i = 1; i <= count; i++) code.sipush(30_000).iload(0).sipush(i).iadd().idiv().istore(i);
        code.iconst_0();
        for (int i = 1; i <= count; i++) code.iload(i).iadd();
        code.ireturn();
    }

    // Each link calls the next twice.
    static void addDoublingChain(ClassBuilder type, int length) {
        for (int i = 0; i < length; i++) {
            String next = "link" + (i + 1);
            type.withMethodBody("link" + i, INT_TO_INT, ClassFile.ACC_STATIC, code -> code.iload(0)
                    .invokestatic(GENERATED, next, INT_TO_INT).invokestatic(GENERATED, next, INT_TO_INT).ireturn());
        }
        type.withMethodBody("link" + length, INT_TO_INT, ClassFile.ACC_STATIC, code -> code.iload(0).ireturn());
    }
}
