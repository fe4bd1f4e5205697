// Legal bytecode that javac never writes, run cold and then hot.
import module java.base;
import java.lang.classfile.instruction.DiscontinuedInstruction.*;
import static java.lang.constant.ConstantDescs.*;

public class OddBytecode {
    static final ClassDesc SELF = ClassDesc.of("Subject"), ODD = ClassDesc.of("OddBytecode");
    static final MethodTypeDesc INT_TO_LONG = MethodTypeDesc.of(CD_long, CD_int);
    static final int[] INPUTS = {0, 1, 2, -1, 7, 128, 0x1ff, 0x18001, Integer.MIN_VALUE};

    public static final Throwable PROBLEM = new Error("problem");
    public static boolean flag;
    public static byte small;
    public static char letter;
    public static short medium;

    public static int identity(int value) { return value; }

    public static long mix(long sum, int value) { return sum * 31 + value; }

    public static void main(String[] args) throws Throwable {
        shuffles();
        narrowing();
        wideLocals();
        subroutines();
        oddControlFlow();
    }

    /** Each shuffle, with its operands in every place where a compiler may keep them. */
    static void shuffles() throws Throwable {
        var growth = new TreeMap<>(Map.of(Opcode.DUP, 1, Opcode.DUP_X1, 1, Opcode.DUP_X2, 1, Opcode.DUP2, 2,
                Opcode.DUP2_X1, 2, Opcode.DUP2_X2, 2, Opcode.SWAP, 0, Opcode.POP, -1, Opcode.POP2, -2));
        for (var shuffle : growth.entrySet()) {
            for (int places = 0; places < 4; places++) {
                int first = places, depth = 10;
                run(shuffle.getKey() + " " + places, code -> {
                    for (int i = 0; i < depth; i++) {
                        switch ((first + i) % 4) {
                            case 0 -> code.loadConstant(100 + i);
                            case 1 -> code.iload(0);
                            case 2 -> code.iload(0).loadConstant(i).ixor();
                            default -> code.loadConstant(i).invokestatic(ODD, "identity", MethodTypeDesc.of(CD_int, CD_int));
                        }
                    }
                    code.with(StackInstruction.of(shuffle.getKey()));
                    code.iinc(0, 5);
                    fold(code, depth + shuffle.getValue());
                });
            }
        }
        run("more values than registers", code -> {
            for (int i = 0; i < 20; i++) code.iload(0).loadConstant(i).iadd();
            code.iconst_3().idiv().iload(0).ishl();
            fold(code, 20);
        });
        run("doubles beneath a long", code -> code.iload(0).i2d().dconst_1().dadd().iload(0).i2l().dup2_x2()
                .pop2().d2l().lsub().lreturn());
        run("a local changes under its copy", code -> code.iload(0).iload(0).iconst_3().imul().istore(0)
                .iload(0).isub().i2l().lreturn());
    }

    static void fold(CodeBuilder code, int count) {
        code.lconst_0().lstore(1);
        for (int i = 0; i < count; i++) code.i2l().lload(1).loadConstant(31L).lmul().ladd().lstore(1);
        code.lload(1).lreturn();
    }

    static void narrowing() throws Throwable {
        for (var type : List.of(CD_boolean, CD_byte, CD_char, CD_short)) {
            var kind = TypeKind.from(type);
            var field = Map.of(CD_boolean, "flag", CD_byte, "small", CD_char, "letter", CD_short, "medium").get(type);
            run("field " + field, code -> code.iload(0).putstatic(ODD, field, type).getstatic(ODD, field, type)
                    .i2l().lreturn());
            run("constant in field " + field, code -> code.loadConstant(0x18082).putstatic(ODD, field, type)
                    .getstatic(ODD, field, type).i2l().lreturn());
            run("element " + kind, code -> code.iconst_1().newarray(kind).dup().iconst_0().iload(0)
                    .arrayStore(kind).iconst_0().arrayLoad(kind).i2l().lreturn());
            run("result " + kind, code -> code.iload(0)
                    .invokestatic(SELF, "narrow", MethodTypeDesc.of(type, CD_int)).i2l().lreturn());
        }
    }

    static void wideLocals() throws Throwable {
        run("wide", code -> code.iload(0).istore(300).iinc(300, -30000).iinc(300, 200).iload(300).i2l().lstore(400)
                .iload(0).i2f().fstore(500).iload(0).i2d().dstore(600).ldc("text").astore(700)
                .lload(400).fload(500).f2l().ladd().dload(600).d2l().ladd()
                .aload(700).invokevirtual(CD_String, "length", MethodTypeDesc.of(CD_int)).i2l().ladd().lreturn());
    }

    static void subroutines() throws Throwable {
        for (int slot : new int[] {2, 290}) {
            run("jsr, ret " + slot, code -> {
                var outer = code.newLabel();
                var inner = code.newLabel();
                code.ldc("kept").astore(1).with(JsrInstruction.of(outer)).iinc(0, 1)
                        .with(JsrInstruction.of(Opcode.JSR_W, outer))
                        .aload(1).invokevirtual(CD_String, "length", MethodTypeDesc.of(CD_int))
                        .iload(0).iadd().i2l().lreturn();
                code.labelBinding(outer).astore(slot).with(JsrInstruction.of(inner)).with(RetInstruction.of(slot));
                code.labelBinding(inner).astore(3).sipush(500).newarray(TypeKind.LONG).arraylength()
                        .iload(0).imul().istore(0).with(RetInstruction.of(3));
            });
        }
    }

    static void oddControlFlow() throws Throwable {
        run("a loop with operands on the stack", code -> {
            var test = code.newLabel();
            code.lconst_1().ldc("on the stack").iconst_0().istore(1).goto_w(test);
            var body = code.newBoundLabel();
            code.astore(2).iload(0).invokestatic(ODD, "mix", MethodTypeDesc.of(CD_long, CD_long, CD_int)).aload(2)
                    .iinc(1, 1).labelBinding(test).iload(1).bipush(50).if_icmplt(body)
                    .invokevirtual(CD_String, "length", MethodTypeDesc.of(CD_int)).i2l().ladd().lreturn();
        });
        run("a loop that starts at a handler", code -> {
            code.iconst_0().istore(1);
            var start = code.newBoundLabel();
            code.getstatic(ODD, "PROBLEM", CD_Throwable).athrow();
            var handler = code.newBoundLabel();
            code.iinc(1, 1).iload(1).bipush(40).if_icmplt(handler)
                    .invokevirtual(CD_Throwable, "getMessage", MethodTypeDesc.of(CD_String))
                    .invokevirtual(CD_String, "length", MethodTypeDesc.of(CD_int)).iload(1).iadd().i2l().lreturn();
            code.exceptionCatchAll(start, handler, handler);
        });
        run("a switch that goes backwards", code -> {
            var out = code.newLabel();
            var end = code.newLabel();
            var top = code.newBoundLabel();
            code.iinc(0, 1).iload(0).iconst_3().iand()
                    .tableswitch(1, 2, out, List.of(SwitchCase.of(1, top),
                            SwitchCase.of(2, top)))
                    .labelBinding(out).iload(0).lookupswitch(end, List.of())
                    .labelBinding(end).iload(0).i2l().lreturn();
        });
    }

    /** Prints what the method gives when it first runs, and fails if it ever gives anything else. */
    static void run(String name, Consumer<CodeBuilder> body) throws Throwable {
        byte[] bytes = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS).build(SELF, type -> {
            type.withVersion(49, 0).withFlags(ClassFile.ACC_PUBLIC | ClassFile.ACC_SUPER)
                    .withInterfaceSymbols(ClassDesc.of("java.util.function.IntToLongFunction"));
            type.withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC,
                    code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_());
            type.withMethodBody("applyAsLong", INT_TO_LONG, ClassFile.ACC_PUBLIC,
                    code -> code.iload(1).invokestatic(SELF, "test", INT_TO_LONG).lreturn());
            type.withMethodBody("test", INT_TO_LONG, ClassFile.ACC_STATIC, body);
            for (var result : List.of(CD_boolean, CD_byte, CD_char, CD_short)) {
                type.withMethodBody("narrow", MethodTypeDesc.of(result, CD_int), ClassFile.ACC_STATIC,
                        code -> code.iload(0).ireturn());
            }
        });
        var subject = (IntToLongFunction) new ClassLoader(OddBytecode.class.getClassLoader()) {
            Class<?> define() { return defineClass(null, bytes, 0, bytes.length); }
        }.define().getConstructor().newInstance();
        long[] cold = Arrays.stream(INPUTS).mapToLong(subject).toArray();
        for (int i = 0; i < 5_000; i++) {
            int index = i % INPUTS.length;
            if (subject.applyAsLong(INPUTS[index]) != cold[index]) throw new AssertionError(name + ", call " + i);
        }
        System.out.println(name + ": " + Arrays.toString(cold));
    }
}
