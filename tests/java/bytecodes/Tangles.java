// Random methods whose control flow no compiler of Java writes: jumps into loops with operands on the
// stack, handlers that overlap and cover themselves, subroutines, and monitors that do not nest.
// Each runs cold and then hot, and must always give the same. The arguments are the first seed and a count.
// args: 0 40
// flags: -Xbatch -XX:CompileThresholdScaling=0.03 -XX:CompileCommand=quiet -XX:CompileOnly=Subject::*,Tangles$Box::*
import module java.base;
import java.lang.classfile.instruction.DiscontinuedInstruction.*;
import static java.lang.constant.ConstantDescs.*;

public class Tangles {
    public static final class Box {
        public int value;

        public Box(int value) { this.value = value; }

        public static int check(int value) {
            if ((value & 15) == 3) throw new IllegalStateException();
            return value + 1;
        }
    }

    public interface Tangle {
        long run(int input, int fuel, Box first, Object second);
    }

    enum Feature { PLAIN, HANDLERS, NESTED_MONITORS, LOOSE_MONITORS, SUBROUTINES }

    static final ClassDesc BOX = ClassDesc.of("Tangles$Box");
    static final List<ClassDesc> CAUGHT = Stream.of("Arithmetic", "NullPointer", "IllegalState", "IllegalMonitorState", "IndexOutOfBounds", "Runtime")
            .map(name -> ClassDesc.of("java.lang." + name + "Exception")).toList();

    // The locals.
    static final int VALUE = 1, FUEL = 2, FIRST_LOCK = 3, SUM = 5, OTHER = 7, HELD_BOX = 8, ARRAY = 9, RETURN_ADDRESS = 10;

    static final class Generator {
        final SplittableRandom random;
        final Feature feature;
        final CodeBuilder code;
        final int operands;  // Between statements the stack holds a long and a Box, or only the long, or nothing.
        final List<Label> blocks, handlers, subroutines, boundaries = new ArrayList<>();
        final Label exit;

        Generator(int seed, Feature feature, CodeBuilder code) {
            this.random = new SplittableRandom(seed);
            this.feature = feature;
            this.code = code;
            operands = random.nextInt(3);
            blocks = labels(random.nextInt(3, 10));
            handlers = labels(feature == Feature.PLAIN ? 0 : random.nextInt(1, 4));
            subroutines = labels(feature == Feature.SUBROUTINES ? 2 : 0);
            exit = code.newLabel();
        }

        List<Label> labels(int count) { return Stream.generate(code::newLabel).limit(count).toList(); }

        <T> T any(List<T> choices) { return choices.get(random.nextInt(choices.size())); }

        void method() {
            code.lconst_1().lstore(SUM).iconst_5().istore(OTHER).bipush(7).newarray(TypeKind.INT).astore(ARRAY);
            newBox().astore(HELD_BOX).aconst_null().astore(RETURN_ADDRESS + 1);  // The library counts only locals that live code uses.
            pushOperands();
            branch();
            List<Label> layout = new ArrayList<>(blocks);
            layout.addAll(handlers);
            Collections.shuffle(layout, random);
            layout.forEach(this::block);
            boundaries.add(code.newBoundLabel());
            // A return with a monitor held throws, so the sum also goes into the first lock.
            code.labelBinding(exit).aload(FIRST_LOCK).lload(SUM).l2i().putfield(BOX, "value", CD_int);
            if (operands == 2) code.getfield(BOX, "value", CD_int).i2l().ladd();
            if (operands == 0) code.lconst_0();
            code.lload(SUM).lxor().aload(HELD_BOX).instanceOf(BOX).iload(OTHER).iadd().i2l().ladd().lreturn();
            for (int i = 0; i < subroutines.size(); i++) subroutine(i);
            for (int rows = handlers.isEmpty() ? 0 : random.nextInt(2, 8); rows > 0; rows--) {
                int start = random.nextInt(boundaries.size() - 1);
                code.exceptionCatch(boundaries.get(start), boundaries.get(random.nextInt(start + 1, boundaries.size())), any(handlers),
                        random.nextInt(4) == 0 ? Optional.empty() : Optional.of(code.constantPool().classEntry(any(CAUGHT))));
            }
            if (!handlers.isEmpty() && random.nextInt(5) > 0) code.exceptionCatchAll(boundaries.getFirst(), exit, any(handlers));
        }

        void pushOperands() {
            if (operands > 0) code.lload(SUM);
            if (operands > 1) newBox();
        }

        CodeBuilder newBox() {
            return code.new_(BOX).dup().iload(VALUE).invokespecial(BOX, INIT_NAME, MethodTypeDesc.of(CD_void, CD_int));
        }

        // Every block takes fuel before it can throw, so that every cycle ends.
        void block(Label label) {
            code.labelBinding(label);
            boundaries.add(label);
            if (handlers.contains(label)) {
                code.instanceOf(any(CAUGHT));
                mixIntoSum();
                pushOperands();
            }
            code.iinc(FUEL, -1).iload(FUEL).iflt(exit);
            code.iload(VALUE).loadConstant(1103515245).imul().loadConstant(random.nextInt()).iadd().bipush(3).iushr().istore(VALUE);
            for (int count = random.nextInt(1, 5); count > 0; count--) {
                boundaries.add(code.newBoundLabel());
                statement();
            }
            branch();
        }

        void mixIntoSum() { code.i2l().lload(SUM).loadConstant(31L).lmul().ladd().lstore(SUM); }

        CodeBuilder bits(int mask) { return code.iload(VALUE).bipush(random.nextInt(20)).ishr().loadConstant(mask).iand(); }

        void statement() {
            // Without handlers an exception would end most runs early.
            switch (random.nextInt(handlers.isEmpty() ? 5 : 14)) {
                case 0 -> code.iload(OTHER).iload(VALUE).istore(OTHER).istore(VALUE);
                case 1 -> newBox().astore(HELD_BOX);
                case 2 -> { bits(0xff); mixIntoSum(); }
                case 3 -> { code.aload(ARRAY); bits(3).dup2().iaload().iload(VALUE).iadd().dup_x2().iastore(); mixIntoSum(); }
                case 4 -> {
                    if (operands == 2) code.dup().astore(HELD_BOX).dup().iload(OTHER).putfield(BOX, "value", CD_int);
                    else if (operands == 1) code.lload(SUM).ladd();
                    else code.iinc(OTHER, 9);
                }
                case 5 -> { code.iload(OTHER); bits(15).idiv(); mixIntoSum(); }
                case 6 -> { code.aload(ARRAY); bits(7).iaload(); mixIntoSum(); }
                case 7 -> { code.aload(HELD_BOX).getfield(BOX, "value", CD_int); mixIntoSum(); }
                case 8 -> bits(15).ifThen(Opcode.IFEQ, then -> then.aconst_null().astore(HELD_BOX));
                case 9 -> bits(0xff).invokestatic(BOX, "check", MethodTypeDesc.of(CD_int, CD_int)).istore(OTHER);
                case 10 -> bits(7).ifThen(Opcode.IFEQ, then -> then.aconst_null().athrow());
                default -> featuredStatement();
            }
        }

        void featuredStatement() {
            int lock = FIRST_LOCK + random.nextInt(2);
            switch (feature) {
                case NESTED_MONITORS -> {
                    // Its own rows come first in the table, and so take every exception of the body.
                    Label release = code.newLabel(), after = code.newLabel(), start = code.aload(lock).monitorenter().newBoundLabel();
                    statement();
                    Label end = code.newBoundLabel();
                    code.aload(lock).monitorexit().goto_(after).labelBinding(release).aload(lock).monitorexit().athrow().labelBinding(after);
                    code.exceptionCatchAll(start, end, release);
                }
                case LOOSE_MONITORS -> {
                    code.aload(lock).invokestatic(ClassDesc.of("java.lang.Thread"), "holdsLock", MethodTypeDesc.of(CD_boolean, CD_Object));
                    mixIntoSum();
                    code.aload(lock).with(MonitorInstruction.of(random.nextInt(3) == 0 ? Opcode.MONITORENTER : Opcode.MONITOREXIT));
                }
                case SUBROUTINES -> code.with(JsrInstruction.of(subroutines.getFirst()));
                default -> code.iinc(OTHER, 1);
            }
        }

        void subroutine(int index) {
            code.labelBinding(subroutines.get(index)).astore(RETURN_ADDRESS + index);
            if (index == 0) code.with(JsrInstruction.of(subroutines.get(1)));
            code.iload(OTHER);
            bits(63).idiv();
            mixIntoSum();
            newBox().astore(HELD_BOX).with(RetInstruction.of(RETURN_ADDRESS + index));
        }

        void branch() {
            List<SwitchCase> cases = IntStream.range(0, 3).mapToObj(i -> SwitchCase.of(i, any(blocks))).toList();
            switch (random.nextInt(4)) {
                case 0 -> bits(3).tableswitch(any(blocks), cases);
                case 1 -> bits(3).lookupswitch(any(blocks), cases);
                // One way is so rare that compiled code has not seen it.
                default -> bits(random.nextBoolean() ? 1 : 255).ifeq(any(blocks)).goto_(any(blocks));
            }
        }
    }

    public static void main(String[] args) throws Exception {
        int first = Integer.parseInt(args[0]);
        for (int seed = first; seed < first + Integer.parseInt(args[1]); seed++) {
            Feature feature = Feature.values()[seed % Feature.values().length];
            Tangle tangle = define(seed, feature);
            // Every other one starts with a long run, in which compiled code takes over the frame.
            String longRun = seed % 2 == 0 ? outcome(tangle, seed, 5_000) : "";
            List<String> cold = IntStream.range(0, 6).mapToObj(input -> outcome(tangle, input * 977, 30)).toList();
            for (int call = 0; call < 200; call++) {
                String hot = outcome(tangle, call % 6 * 977, 30);
                if (!hot.equals(cold.get(call % 6))) throw new AssertionError("seed " + seed + ", call " + call + ": " + hot + " after " + cold);
            }
            System.out.println(seed + " " + feature + " " + longRun + " " + cold + " " + outcome(tangle, ~seed, 3_000));
        }
    }

    static String outcome(Tangle tangle, int input, int fuel) {
        Box first = new Box(0);
        Object second = new Object();
        String outcome;
        try {
            outcome = Long.toString(tangle.run(input, fuel, first, second), 36);
        } catch (RuntimeException e) {
            outcome = e.getClass().getSimpleName().concat(Integer.toString(first.value));
        }
        return Thread.holdsLock(first) || Thread.holdsLock(second) ? outcome.concat(" and still locked") : outcome;
    }

    static Tangle define(int seed, Feature feature) throws ReflectiveOperationException {
        boolean isOld = feature == Feature.SUBROUTINES || seed % 3 == 0;
        byte[] bytes = ClassFile.of(isOld ? ClassFile.StackMapsOption.DROP_STACK_MAPS : ClassFile.StackMapsOption.GENERATE_STACK_MAPS)
                .build(ClassDesc.of("Subject"), type -> {
            type.withVersion(isOld ? 49 : 69, 0).withFlags(ClassFile.ACC_PUBLIC).withInterfaceSymbols(ClassDesc.of("Tangles$Tangle"));
            type.withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC,
                    code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_());
            type.withMethodBody("run", MethodTypeDesc.of(CD_long, CD_int, CD_int, BOX, CD_Object),
                    ClassFile.ACC_PUBLIC | (seed % 7 == 0 ? ClassFile.ACC_SYNCHRONIZED : 0), code -> new Generator(seed, feature, code).method());
        });
        return (Tangle) new ClassLoader(Tangles.class.getClassLoader()) {
            Class<?> define() { return defineClass(null, bytes, 0, bytes.length); }
        }.define().getConstructor().newInstance();
    }
}
