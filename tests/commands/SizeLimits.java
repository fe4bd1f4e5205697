// Methods and classes at the limits of the class file format, run cold and then hot.
import module java.base;
import static java.lang.constant.ConstantDescs.*;

public class SizeLimits {
    static final int MOST = 65_535;
    static final ClassDesc SELF = ClassDesc.of("Subject");
    static final MethodTypeDesc INT_TO_LONG = MethodTypeDesc.of(CD_long, CD_int);
    static final int[] INPUTS = {0, 1, 5, -1, 4_000, 16_000};

    public static void main(String[] args) throws Throwable {
        run("longest code, in one loop", input -> input + 2 * IntStream.range(0, 21_838).map(i -> i % 100).sum(), code -> {
            Label end = code.newLabel();
            code.iconst_2().istore(1);
            Label top = code.newBoundLabel();
            for (int i = 0; i < 21_838; i++) code.iinc(0, i % 100);
            code.nop().nop().nop().iinc(1, -1).iload(1).ifeq(end).goto_w(top).labelBinding(end).iload(0).i2l().lreturn();
        });
        run("last locals", input -> input + (input + 3 & 3) + 4L, code -> code.iload(0).i2l().lstore(MOST - 2).ldc("text").astore(MOST - 3).iload(0).istore(32_768).iinc(32_768, 3)
                .iload(32_768).bipush(3).iand().newarray(TypeKind.LONG).arraylength()
                .aload(MOST - 3).invokevirtual(CD_String, "length", MethodTypeDesc.of(CD_int)).iadd().i2l().lload(MOST - 2).ladd().lreturn());
        run("deepest stack", _ -> 32_765, code -> {
            for (int i = 0; i < 32_765; i++) code.lconst_1();
            code.iload(0).i2l().pop2();
            for (int i = 1; i < 32_765; i++) code.ladd();
            code.lreturn();
        });
        run("references across a call, deep in the stack", input -> String.valueOf(input).hashCode(), code -> {
            code.iload(0).invokestatic(CD_String, "valueOf", MethodTypeDesc.of(CD_String, CD_int));
            for (int i = 0; i < 20_000; i++) code.dup();
            code.sipush(1_000).newarray(TypeKind.LONG).pop();
            for (int i = 0; i < 20_000; i++) code.swap().pop();
            code.invokevirtual(CD_String, "hashCode", MethodTypeDesc.of(CD_int)).i2l().lreturn();
        });
        run("most branches", input -> input < 0 ? input : Math.max(input - 9_000, 0), code -> {
            for (int i = 0; i < 9_000; i++) {
                Label next = code.newLabel();
                code.iload(0).ifle(next).iinc(0, -1).labelBinding(next);
            }
            code.iload(0).i2l().lreturn();
        });
        run("most calls", input -> String.valueOf(input).length(), code -> {
            code.iload(0).invokestatic(CD_String, "valueOf", MethodTypeDesc.of(CD_String, CD_int));
            for (int i = 0; i < 21_800; i++) code.invokevirtual(CD_String, "toString", MethodTypeDesc.of(CD_String));
            code.invokevirtual(CD_String, "length", MethodTypeDesc.of(CD_int)).i2l().lreturn();
        });
        run("largest switch", input -> input < 0 ? input : input % 2, code -> {
            Label odd = code.newLabel(), even = code.newLabel(), other = code.newLabel();
            code.iload(0).tableswitch(other, IntStream.range(0, 16_370).mapToObj(i -> SwitchCase.of(i, i % 2 == 0 ? even : odd)).toList());
            code.labelBinding(odd).lconst_1().lreturn().labelBinding(even).lconst_0().lreturn().labelBinding(other).iload(0).i2l().lreturn();
        });
        run("most handlers", input -> input == 0 ? -7 : 100 / input, code -> {
            Label wrong = code.newLabel(), right = code.newLabel(), start = code.newBoundLabel();
            code.bipush(100).iload(0).idiv().i2l().lreturn();
            code.labelBinding(wrong).athrow().labelBinding(right).pop().loadConstant(-7L).lreturn();
            for (int i = 1; i < MOST; i++) code.exceptionCatch(start, wrong, wrong, ClassDesc.of("java.lang.Error"));
            code.exceptionCatchAll(start, wrong, right);
        });
        run("most monitors", _ -> 0, code -> {
            code.ldc(SELF).astore(1);
            for (int i = 0; i < 300; i++) code.aload(1).monitorenter();
            for (int i = 0; i < 300; i++) code.aload(1).monitorexit();
            code.aload(1).invokestatic(ClassDesc.of("java.lang.Thread"), "holdsLock", MethodTypeDesc.of(CD_boolean, CD_Object)).i2l().lreturn();
        });
        run("most dimensions", input -> input, code -> {
            for (int i = 0; i < 255; i++) code.iconst_1();
            code.multianewarray(CD_int.arrayType(255), 255);
            for (int i = 1; i < 255; i++) code.iconst_0().aaload();
            code.dup().iconst_0().iload(0).iastore().iconst_0().iaload().i2l().lreturn();
        });
        diamonds();
        mostArguments();
        largestPool();
        mostMembers();
    }

    // Each interface extends the two before it, so the first is inherited along 10^16 paths.
    static void diamonds() throws Throwable {
        var loader = new ClassLoader(null) {
            Class<?> define(String name, Consumer<ClassBuilder> members) {
                byte[] bytes = ClassFile.of().build(ClassDesc.of(name), members);
                return defineClass(null, bytes, 0, bytes.length);
            }
        };
        for (int i = 0; i < 80; i++) {
            List<ClassDesc> parents = IntStream.range(Math.max(i - 2, 0), i).mapToObj(parent -> ClassDesc.of("Level" + parent)).toList();
            loader.define("Level" + i, type -> type.withFlags(ClassFile.ACC_INTERFACE | ClassFile.ACC_ABSTRACT).withInterfaceSymbols(parents)
                    .withMethodBody("level", MTD_void, ClassFile.ACC_PUBLIC, CodeBuilder::return_));
        }
        loader.define("Base", type -> type.withField("value", CD_long, field -> field.withFlags(ClassFile.ACC_STATIC).with(ConstantValueAttribute.of(7L))));
        Class<?> subject = loader.define("Subject", type -> type.withFlags(ClassFile.ACC_PUBLIC).withSuperclass(ClassDesc.of("Base"))
                .withInterfaceSymbols(ClassDesc.of("Level79")).withMethodBody("test", INT_TO_LONG, ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC,
                        code -> code.iconst_1().anewarray(SELF).pop().getstatic(SELF, "value", CD_long).lreturn()));
        if ((long) MethodHandles.publicLookup().findStatic(subject, "test", MethodType.methodType(long.class, int.class)).invoke(0) != 7) throw new AssertionError("diamonds");
        System.out.println("diamonds");
    }

    static void mostArguments() throws Throwable {
        List<ClassDesc> parameters = IntStream.range(0, 170).mapToObj(i -> List.of(CD_long, CD_int, CD_double, CD_Object).get(i % 4)).toList();
        MethodTypeDesc wide = MethodTypeDesc.of(CD_long, parameters);
        run("most arguments", input -> LongStream.range(0, 170).reduce(0, (sum, i) -> sum * 31 + input + i), type -> type.withMethodBody("wide", wide, ClassFile.ACC_STATIC, code -> {
            code.lconst_0();
            for (int i = 0; i < parameters.size(); i++) {
                TypeKind kind = TypeKind.from(parameters.get(i));
                code.loadConstant(31L).lmul().loadLocal(kind, code.parameterSlot(i));
                if (kind == TypeKind.REFERENCE) code.invokevirtual(CD_Object, "hashCode", MethodTypeDesc.of(CD_int));
                code.conversion(kind == TypeKind.REFERENCE ? TypeKind.INT : kind, TypeKind.LONG).ladd();
            }
            code.lreturn();
        }), code -> {
            for (int i = 0; i < parameters.size(); i++) {
                code.iload(0).sipush(i).iadd();
                if (parameters.get(i).isPrimitive()) code.conversion(TypeKind.INT, TypeKind.from(parameters.get(i)));
                else code.invokestatic(CD_Integer, "valueOf", MethodTypeDesc.of(CD_Integer, CD_int));
            }
            code.invokestatic(SELF, "wide", wide).lreturn();
        });
    }

    // What the method uses comes last in the pool.
    static void largestPool() throws Throwable {
        String longest = "n".repeat(MOST);
        run("largest pool and longest name", input -> input + MOST + (1L << 40), type -> {
            type.constantPool().utf8Entry("Code");
            for (int i = 0; type.constantPool().size() < MOST - 24; i++) type.constantPool().intEntry(i);
            type.withField(longest, CD_long, ClassFile.ACC_STATIC);
        }, code -> code.ldc(longest).invokevirtual(CD_String, "length", MethodTypeDesc.of(CD_int)).iload(0).iadd().i2l()
                .putstatic(SELF, longest, CD_long).getstatic(SELF, longest, CD_long).ldc(1L << 40).ladd().lreturn());
    }

    // Names and descriptors are shared, so that the pool has room.
    static void mostMembers() throws Throwable {
        IntFunction<ClassDesc> kind = i -> i % 255 == 0 ? CD_long : CD_int.arrayType(i % 255);
        run("most fields", input -> input, type -> {
            for (int i = 0; i < MOST; i++) type.withField("f" + i / 255, kind.apply(i), 0);
        }, code -> code.new_(SELF).dup().invokespecial(SELF, INIT_NAME, MTD_void).dup().dup().iload(0).i2l().putfield(SELF, "f256", CD_long)
                .getfield(SELF, "f256", CD_long).lstore(1).getfield(SELF, "f0", CD_long).lload(1).ladd().lreturn());
        run("most methods", input -> input, type -> {
            for (int i = 0; i < MOST - 20; i++) {
                type.withMethod("m" + i / 255, MethodTypeDesc.of(kind.apply(i)), ClassFile.ACC_NATIVE, _ -> {});
            }
            type.withMethodBody("last", INT_TO_LONG, 0, code -> code.iload(1).i2l().lreturn());
        }, code -> code.new_(SELF).dup().invokespecial(SELF, INIT_NAME, MTD_void).iload(0).invokevirtual(SELF, "last", INT_TO_LONG).lreturn());
    }

    static void run(String name, IntToLongFunction expected, Consumer<CodeBuilder> body) throws Throwable {
        run(name, expected, _ -> {}, body);
    }

    static void run(String name, IntToLongFunction expected, Consumer<ClassBuilder> members, Consumer<CodeBuilder> body) throws Throwable {
        byte[] bytes = ClassFile.of().build(SELF, type -> {
            type.withFlags(ClassFile.ACC_PUBLIC).withInterfaceSymbols(ClassDesc.of("java.util.function.IntToLongFunction"));
            type.withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC,
                    code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_());
            type.withMethodBody("applyAsLong", INT_TO_LONG, ClassFile.ACC_PUBLIC,
                    code -> code.iload(1).invokestatic(SELF, "test", INT_TO_LONG).lreturn());
            members.accept(type);
            type.withMethodBody("test", INT_TO_LONG, ClassFile.ACC_STATIC, body);
        });
        Class<?> defined = new ClassLoader(null) {
            Class<?> define() { return defineClass(null, bytes, 0, bytes.length); }
        }.define();
        var subject = (IntToLongFunction) MethodHandles.publicLookup().findConstructor(defined, MethodType.methodType(void.class)).invoke();
        long[] results = Arrays.stream(INPUTS).mapToLong(expected).toArray();
        for (int i = 0; i < 100; i++) {
            int index = i % INPUTS.length;
            if (subject.applyAsLong(INPUTS[index]) != results[index]) throw new AssertionError(name + ", call " + i);
        }
        System.out.println(name);
    }
}
