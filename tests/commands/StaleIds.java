// Native code keeps the ids of members, and uses them when their classes are dead or dying.
import module java.base;

public class StaleIds {
    static native long methodId(Class<?> type);
    static native long fieldId(Class<?> type);
    static native Class<?> ownerOrNull(long method);
    static native String describe(long method, long field, Class<?> other);
    static native int callWithoutClass(long method);
    static native int readWithoutClass(long field);
    static native Member reflectMethod(long method);
    static native Member reflectField(long field);
    static native void registerDescribe();

    static final ClassDesc PLUGIN = ClassDesc.of("Plugin");
    static final byte[] BYTES = ClassFile.of().build(PLUGIN, type -> type
            .withField("state", ConstantDescs.CD_int, field -> field.withFlags(ClassFile.ACC_STATIC).with(ConstantValueAttribute.of(6)))
            .withMethodBody("work", MethodTypeDesc.of(ConstantDescs.CD_int), ClassFile.ACC_STATIC, code -> code.iconst_5().ireturn()));

    static class Loader extends ClassLoader {
        Class<?> define() { return defineClass("Plugin", BYTES, 0, BYTES.length); }
    }

    static Class<?> kept;

    public static void main(String[] args) throws Exception {
        System.loadLibrary("stale_ids");
        registerDescribe();
        switch (args[0]) {
            case "loader" -> outlive(() -> new Loader().define());
            case "hidden" -> outlive(() -> MethodHandles.lookup().defineHiddenClass(BYTES, true).lookupClass());
            default -> race();
        }
    }

    // New classes take the dead one's memory.
    static void outlive(Callable<Class<?>> define) throws Exception {
        long[] ids = CompletableFuture.supplyAsync(() -> {
            try {
                kept = define.call();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
            return new long[] {methodId(kept), fieldId(kept)};
        }).get();
        ask(ids[0], ids[1]);
        kept = null;
        System.gc();
        kept = define.call();
        ask(ids[0], ids[1]);
    }

    static void ask(long method, long field) {
        StringJoiner answers = new StringJoiner(" ").add(describe(method, field, kept));
        for (Supplier<Object> use : List.<Supplier<Object>>of(() -> callWithoutClass(method), () -> readWithoutClass(field),
                () -> reflectMethod(method).getName(), () -> reflectField(field).getName())) {
            try {
                answers.add(use.get().toString());
            } catch (LinkageError e) {
                answers.add(e.getClass().getSimpleName());
            }
        }
        System.out.println(answers);
    }

    // A class that an id has brought back must stay whole through the marking that was under way.
    static void race() {
        long[] ids = new long[2_000];
        Class<?>[] revived = new Class<?>[64];
        Random random = new Random(1);
        int wrong = 0, dead = 0;
        for (int i = 0; i < 20_000 || dead == 0; i++) {
            ids[i % ids.length] = methodId(new Loader().define());
            long id = ids[random.nextInt(Math.min(i + 1, ids.length))];
            Class<?> owner = ownerOrNull(id);
            if (owner == null) dead++;
            else revived[random.nextInt(revived.length)] = owner;
            Class<?> earlier = revived[random.nextInt(revived.length)];
            if (earlier != null && (!(earlier.getClassLoader() instanceof Loader) || callWithoutClass(methodId(earlier)) != 5)) wrong++;
        }
        System.out.println("wrong " + wrong);
    }
}
