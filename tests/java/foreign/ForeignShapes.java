// Each way in which a foreign stub can be told to move a value, in both directions.
// flags: --enable-native-access=ALL-UNNAMED
// native: foreign_shapes.c
import module java.base;
import static java.lang.foreign.ValueLayout.*;

public class ForeignShapes {
    static { System.loadLibrary("foreign_shapes"); }

    static final Linker LINKER = Linker.nativeLinker();
    static final FunctionDescriptor MANY = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_BYTE, JAVA_SHORT, JAVA_INT, JAVA_LONG, JAVA_FLOAT,
        JAVA_DOUBLE, JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE,
        JAVA_FLOAT, JAVA_FLOAT, JAVA_DOUBLE);
    static final StructLayout DOUBLES = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE);
    static final List<Thread> callers = new CopyOnWriteArrayList<>();
    static volatile double smallest = Double.MIN_VALUE;

    static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().findOrThrow(name), type, options);
    }

    /** Gives the C function of that name an upcall stub for `target`. */
    static Object callBack(String name, MemoryLayout result, FunctionDescriptor type, MethodHandle target) throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            FunctionDescriptor caller = result == null ? FunctionDescriptor.ofVoid(ADDRESS) : FunctionDescriptor.of(result, ADDRESS);
            return link(name, caller).invoke(LINKER.upcallStub(target, type, arena));
        }
    }

    static void noteCaller() {
        callers.add(Thread.currentThread());
        System.gc();
    }

    public static void main(String[] args) throws Throwable {
        System.out.println("subnormals after loading: " + smallest * 2);
        System.out.println("many arguments, up and down: " + callBack("call_many", JAVA_DOUBLE, MANY, link("many", MANY)));
        MethodHandle same = MethodHandles.identity(MemorySegment.class);
        record Struct(String caller, MemoryLayout result, MemoryLayout... members) {}
        for (Struct struct : List.of(
                new Struct("call_longs", JAVA_LONG, JAVA_LONG, JAVA_LONG),
                new Struct("call_doubles", JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE),
                new Struct("call_mixed", JAVA_DOUBLE, JAVA_DOUBLE, JAVA_INT, MemoryLayout.paddingLayout(4)),
                new Struct("call_large", JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG))) {
            StructLayout layout = MemoryLayout.structLayout(struct.members);
            System.out.println(struct.caller + ": " + callBack(struct.caller, struct.result, FunctionDescriptor.of(layout, layout), same));
        }
        System.out.println("float: "
            + callBack("call_float", JAVA_FLOAT, FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT), MethodHandles.identity(float.class)));

        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            MemorySegment swapped = (MemorySegment) link("swap_doubles", FunctionDescriptor.of(DOUBLES, DOUBLES),
                Linker.Option.captureCallState("errno")).invoke(arena, state, arena.allocateFrom(JAVA_DOUBLE, 1, 2));
            System.out.println("return buffer and errno: " + Arrays.toString(swapped.toArray(JAVA_DOUBLE)) + " " + state.get(JAVA_INT, 0));

            int[] errno = {0, 0};
            Object product = link("last_on_stack",
                FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS, ADDRESS),
                Linker.Option.critical(true), Linker.Option.captureCallState("errno")).invoke(MemorySegment.ofArray(errno).asSlice(4),
                    1, 2, 3, 4, 5, arena.allocateFrom(JAVA_INT, -10), MemorySegment.ofArray(new int[] {0, 7}).asSlice(4));
            System.out.println("heap pointers: " + product + " " + Arrays.toString(errno));
        }

        callBack("call_on_new_thread", null, FunctionDescriptor.ofVoid(),
            MethodHandles.lookup().findStatic(ForeignShapes.class, "noteCaller", MethodType.methodType(void.class)));
        Thread caller = callers.getFirst();
        System.out.println("native thread: same " + (caller == callers.getLast()) + ", daemon " + caller.isDaemon() + ", " + caller.getState());
    }
}
