import com.sun.jna.*;
import com.sun.jna.ptr.*;
import java.util.*;

/** The C library through an interface and through direct mapping, with structures and callbacks. */
public class Calls {
    @Structure.FieldOrder({"quotient", "remainder"})
    public static class Division extends Structure implements Structure.ByValue {
        public long quotient, remainder;
    }

    public interface Comparison extends Callback { int invoke(Pointer left, Pointer right); }
    public interface Start extends Callback { Pointer invoke(Pointer argument); }

    public interface C extends Library {
        Division ldiv(long dividend, long divisor);
        int snprintf(byte[] text, long size, String format, Object... values);
        void qsort(int[] values, long count, long size, Comparison comparison);
        int close(int file) throws LastErrorException;
        int wcslen(WString text);
        int pthread_create(LongByReference thread, Pointer attributes, Start start, Pointer argument);
        int pthread_join(long thread, PointerByReference result);
    }

    static class Direct {
        static native double hypot(double x, double y);
        static { Native.register("m"); }
    }

    public static void main(String[] args) {
        C c = Native.load("c", C.class);
        Division division = c.ldiv(1L << 40, 1000);
        System.out.println("structure\t" + division.quotient + " " + division.remainder);
        byte[] text = new byte[64];
        c.snprintf(text, text.length, "%s %d %.3f", "é", -7, 2.5);
        System.out.println("variadic\t" + Native.toString(text));
        System.out.println("wide string\t" + c.wcslen(new WString("日本語")));
        try {
            c.close(-1);
        } catch (LastErrorException e) {
            System.out.println("errno\t" + e.getErrorCode());
        }
        int[] values = new Random(1).ints(20_000).toArray();
        c.qsort(values, values.length, 4, (left, right) -> Integer.compare(left.getInt(0), right.getInt(0)));
        System.out.println("callbacks\t" + Arrays.hashCode(values));
        double sum = 0;
        for (int i = 0; i < 1_000_000; i++) sum += Direct.hypot(i, 3);
        System.out.println("direct\t" + sum);

        Start start = argument -> argument.share(Thread.currentThread().getName().length() > 0 ? 1 : 0);
        long total = 0;
        for (int i = 1; i <= 200; i++) {
            LongByReference thread = new LongByReference();
            PointerByReference result = new PointerByReference();
            c.pthread_create(thread, null, start, new Pointer(i));
            c.pthread_join(thread.getValue(), result);
            total += Pointer.nativeValue(result.getValue());
        }
        java.lang.ref.Reference.reachabilityFence(start);
        System.out.println("native threads\t" + total);
    }
}
