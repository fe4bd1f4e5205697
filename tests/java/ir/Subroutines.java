// Each call of a subroutine gets its own copy, so methods with `jsr` are optimized and inlined like any other.
// flags: -Xbatch -XX:CompileThresholdScaling=0.1
import module java.base;
import java.lang.classfile.instruction.DiscontinuedInstruction.*;
import static java.lang.constant.ConstantDescs.*;

public class Subroutines {
    static final MethodTypeDesc OF_ARRAY = MethodTypeDesc.of(CD_int, CD_int.arrayType());

    // ir in Old.sum: load_vector; no switch
    static void sum(CodeBuilder code) {
        Label loop = code.newLabel(), test = code.newLabel(), twice = code.newLabel();
        code.iconst_1().istore(1).with(JsrInstruction.of(twice)).iconst_0().istore(2).goto_(test)
                .labelBinding(loop).iload(1).aload(0).iload(2).iaload().iadd().istore(1).iinc(2, 1)
                .labelBinding(test).iload(2).aload(0).arraylength().if_icmplt(loop)
                .with(JsrInstruction.of(twice)).iload(1).ireturn();
        code.labelBinding(twice).astore(3).iload(1).iconst_2().imul().istore(1).with(RetInstruction.of(3));
    }

    // As old compilers wrote `synchronized`. Local 2 is an int for one call of the subroutine, and an exception for the other.
    // ir in Old.locked: 1 monitor_enter; inlines Old.sum
    static void locked(CodeBuilder code) {
        Label start = code.newLabel(), end = code.newLabel(), handler = code.newLabel(), unlock = code.newLabel();
        code.aload(0).astore(1).aload(1).monitorenter()
                .labelBinding(start).aload(0).invokestatic(ClassDesc.of("Old"), "sum", OF_ARRAY).aload(0).bipush(40).iaload().iadd().istore(2)
                .labelBinding(end).with(JsrInstruction.of(unlock)).iload(2).ireturn()
                .labelBinding(handler).astore(2).with(JsrInstruction.of(unlock)).aload(2).athrow()
                .labelBinding(unlock).astore(3).aload(1).monitorexit().with(RetInstruction.of(3))
                .exceptionCatchAll(start, end, handler);
    }

    // The division fails late, in either copy, while local 1 holds a string or a long.
    // ir in Old.divide: 2 div
    static void divide(CodeBuilder code) {
        Label step = code.newLabel();
        code.iconst_0().istore(3).aload(0).invokestatic(ClassDesc.of("java.util.Arrays"), "toString", MethodTypeDesc.of(CD_String, CD_int.arrayType())).astore(1)
                .with(JsrInstruction.of(step)).aload(1).invokevirtual(CD_String, "length", MethodTypeDesc.of(CD_int)).i2l().lstore(1)
                .iinc(3, 1).with(JsrInstruction.of(step)).lload(1).l2i().aload(0).iconst_2().iaload().iadd().ireturn();
        code.labelBinding(step).astore(4).aload(0).iconst_2().sipush(1000).aload(0).iload(3).iaload().idiv().iastore().with(RetInstruction.of(4));
    }

    static String outcome(Method method, int... numbers) throws IllegalAccessException {
        try {
            return method.invoke(null, numbers).toString();
        } catch (InvocationTargetException e) {
            return e.getCause() + " " + Thread.holdsLock(numbers) + " " + numbers[2];
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        int access = ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC;
        Class<?> old = MethodHandles.lookup().defineClass(ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS).build(ClassDesc.of("Old"),
                type -> type.withVersion(49, 0).withMethodBody("sum", OF_ARRAY, access, Subroutines::sum)
                        .withMethodBody("locked", OF_ARRAY, access, Subroutines::locked).withMethodBody("divide", OF_ARRAY, access, Subroutines::divide)));
        Method locked = old.getMethod("locked", int[].class), divide = old.getMethod("divide", int[].class);
        int[] numbers = IntStream.range(0, 100).toArray();
        long sum = 0;
        for (int i = 0; i < 2_000; i++) sum += outcome(locked, numbers).hashCode() + outcome(divide, 3, i + 1, 0).hashCode();
        System.out.println(sum + " " + outcome(locked, 1, 2, 3) + " " + outcome(divide, 7, 0, 0) + " " + outcome(divide, 0, 7, 0));
    }
}
