// The top tier takes a field that only its initialiser has written for constant. Each way of writing it undoes that.
// flags: -Xbatch -XX:+IgnoreUnrecognizedVMOptions -XX:+StressTopTier -XX:CompileThresholdScaling=0.1
// flags: --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow
// native: settled_fields.c
import java.io.*;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.concurrent.Callable;

public class SettledFields {
    static final class Holder implements Serializable {
        final int kept, byReflection, byUnsafe, byJni;

        Holder(int value) { kept = byReflection = byUnsafe = byJni = value; }
    }

    static final class Stored implements Serializable {
        final int number;

        Stored(int number) { this.number = number; }

        // It reads the field before and after the stream has filled it.
        private void readObject(ObjectInputStream in) throws Exception {
            System.out.println(around(this, () -> { in.defaultReadObject(); return null; }));
        }
    }

    static final Holder CONSTANT = new Holder(3);
    static String name = "first";
    static boolean verbose = false;
    static int byCode = 1, byHandle = 2, staticByJni = 3, counter;
    static volatile int ordered;

    static class Counting {
        Counting() { byCode += 10; }
    }

    static native void setNatively(Holder holder, int value);

    // ir: no load
    static int constants() { return name.length() + CONSTANT.kept + (verbose ? 100 : 0); }

    // ir: load SettledFields.counter
    static int changing() { return counter++; }

    // ir: 1 load SettledFields$Holder.kept
    static int acrossOrdering(Holder holder) { return holder.kept + ordered + holder.kept; }

    static int written() {
        return byCode + 10 * byHandle + 100 * staticByJni + 1000 * CONSTANT.byReflection + 10_000 * CONSTANT.byUnsafe + 100_000 * CONSTANT.byJni;
    }

    // The write happens below a frame that has read the field, and will read it again.
    static String around(Callable<?> write) throws Exception {
        int before = written();
        write.call();
        return before + " " + written();
    }

    static String around(Stored stored, Callable<?> write) throws Exception {
        int before = stored.number;
        write.call();
        return before + " " + stored.number;
    }

    static final Callable<?>[] IDLE = {() -> 1, () -> 2, () -> 3, () -> 4, () -> 5, () -> 6, () -> 7, () -> 8, () -> 9};

    static void warmUp() throws Exception {
        Stored stored = new Stored(1);
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            sum += constants() + changing() + acrossOrdering(new Holder(i));
            sum += around(IDLE[i % IDLE.length]).length() + around(stored, IDLE[i % IDLE.length]).length();
        }
        System.out.println(sum);
    }

    static Field open(Class<?> type, String name) throws Exception {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    @SuppressWarnings("removal")
    public static void main(String[] args) throws Exception {
        System.loadLibrary("settled_fields");
        var unsafe = (sun.misc.Unsafe) open(sun.misc.Unsafe.class, "theUnsafe").get(null);
        Callable<?>[] writes = {
            Counting::new,
            () -> { MethodHandles.lookup().findStaticVarHandle(SettledFields.class, "byHandle", int.class).set(7); return null; },
            () -> { open(Holder.class, "byReflection").setInt(CONSTANT, 8); return null; },
            () -> { unsafe.putInt(CONSTANT, unsafe.objectFieldOffset(open(Holder.class, "byUnsafe")), 9); return null; },
            () -> { setNatively(CONSTANT, 6); return null; },
            () -> {
                var bytes = new ByteArrayOutputStream();
                try (var out = new ObjectOutputStream(bytes)) { out.writeObject(new Stored(5)); }
                return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
            },
        };
        for (Callable<?> write : writes) {
            warmUp();
            System.out.println(around(write));
        }
    }
}
