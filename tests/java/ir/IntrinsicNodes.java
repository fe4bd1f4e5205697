// The intrinsics that become nodes of the graph. optimizer/GraphIntrinsics checks their results at the edges.
// flags: -XX:CompileThresholdScaling=0.1 --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.access=ALL-UNNAMED
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.Objects;
import jdk.internal.misc.Unsafe;

public class IntrinsicNodes implements Cloneable {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final long FIELD = UNSAFE.objectFieldOffset(IntrinsicNodes.class, "field");
    static final ScopedValue<String> SCOPED = ScopedValue.newInstance();
    static final MethodHandle GUARDED = MethodHandles.guardWithTest(
            MethodHandles.identity(boolean.class),
            MethodHandles.dropArguments(MethodHandles.constant(int.class, 1), 0, boolean.class),
            MethodHandles.dropArguments(MethodHandles.constant(int.class, 2), 0, boolean.class));
    int field;

    // ir: intrinsic Math.abs, Math.min, Math.max, Math.multiplyExact, Math.multiplyHigh, Math.unsignedMultiplyHigh
    // ir: min; max; 1 mul_high; 1 unsigned_mul_high; no branch; no call
    static long integerMath(long a, long b) {
        return Math.abs(a) + Math.min(a, b) + Math.max(a, b) + Math.multiplyExact(a, b) + Math.multiplyHigh(a, b)
                + Math.unsignedMultiplyHigh(a, b);
    }

    // ir: intrinsic Math.round, Math.sqrt, StrictMath.sqrt, Math.floor, Math.ceil, Math.rint
    // ir: abs; 2 sqrt; 3 round; no call
    static double floatingMath(double a, double b) {
        return Math.abs(a) + Math.round(a) + Math.sqrt(a) + StrictMath.sqrt(b) + Math.floor(a) + Math.ceil(a) + Math.rint(a);
    }

    // ir with fma or asimd: intrinsic Math.fma; 1 fma
    static double fused(double a, double b) { return Math.fma(a, b, a); }

    // ir: intrinsic Integer.bitCount, Integer.numberOfLeadingZeros, Integer.numberOfTrailingZeros, Integer.reverseBytes
    // ir: intrinsic Integer.rotateLeft, Integer.rotateRight, Integer.divideUnsigned, Integer.remainderUnsigned
    // ir: bit_count; leading_zeros; trailing_zeros; reverse_bytes; 2 rotate_left; unsigned_div; unsigned_rem; no call
    static int intBits(int a, int b) {
        return Integer.bitCount(a) + Integer.numberOfLeadingZeros(a) + Integer.numberOfTrailingZeros(a) + Integer.reverseBytes(a)
                + Integer.rotateLeft(a, b) + Integer.rotateRight(a, b) + Integer.divideUnsigned(a, b) + Integer.remainderUnsigned(a, b);
    }

    // ir: intrinsic Long.bitCount, Long.numberOfLeadingZeros, Long.numberOfTrailingZeros, Long.reverseBytes
    // ir: intrinsic Long.rotateLeft, Long.rotateRight, Long.divideUnsigned, Long.remainderUnsigned
    // ir: bit_count; leading_zeros; trailing_zeros; reverse_bytes; 2 rotate_left; unsigned_div; unsigned_rem; no call
    static long longBits(long a, int b) {
        return Long.bitCount(a) + Long.numberOfLeadingZeros(a) + Long.numberOfTrailingZeros(a) + Long.reverseBytes(a)
                + Long.rotateLeft(a, b) + Long.rotateRight(a, b) + Long.divideUnsigned(a, b) + Long.remainderUnsigned(a, b);
    }

    // ir with bmi2: intrinsic Integer.compress, Integer.expand, Long.compress, Long.expand; 2 compress_bits; 2 expand_bits
    static long movedBits(int a, long b) { return Integer.compress(a, 85) + Integer.expand(a, 85) + Long.compress(b, 85) + Long.expand(b, 85); }

    // ir after parsing: intrinsic Integer.reverse, Long.reverse; 2 reverse_bits
    static long reversedBits(int a, long b) { return Integer.reverse(a) + Long.reverse(b); }

    // ir with f16c or asimd: intrinsic Float.float16ToFloat, Float.floatToFloat16; 1 half_to_float; 1 float_to_half; no branch
    static short halves(short a, float b) { return Float.floatToFloat16(Float.float16ToFloat(a) + b); }

    // ir: 1 sqrt float; no convert
    static float floatRoot(float a) { return (float) Math.sqrt(a); }

    // ir: removes unsigned_div; removes unsigned_rem
    static long unsignedByConstants(int a, long b) { return Integer.remainderUnsigned(a, 1000) + Long.divideUnsigned(b, 10); }

    // ir: intrinsic Thread.onSpinWait; 1 spin_hint
    static void spin() { Thread.onSpinWait(); }

    // ir: intrinsic Short.reverseBytes, Character.reverseBytes; 2 reverse_bytes
    static int twoBytes(short a, char b) { return Short.reverseBytes(a) + Character.reverseBytes(b); }

    // ir: intrinsic Float.floatToRawIntBits, Float.intBitsToFloat, Double.doubleToRawLongBits, Double.longBitsToDouble
    // ir: 4 bit_cast; no call
    static double rawBits(float a, double b) {
        return Float.intBitsToFloat(Float.floatToRawIntBits(a) + 1) + Double.longBitsToDouble(Double.doubleToRawLongBits(b) + 1);
    }

    // ir after parsing: intrinsic Integer.valueOf, Long.valueOf, Short.valueOf, Character.valueOf; 4 box
    static Object[] boxes(int n) { return new Object[] {n, (long) n, (short) n, (char) n}; }

    // A division by zero has run the real method here.
    // ir: no intrinsic Integer.divideUnsigned; no unsigned_div
    static int unsignedByZero(int a, int b) {
        try {
            return Integer.divideUnsigned(a, b);
        } catch (ArithmeticException e) {
            return -1;
        }
    }

    // ir: intrinsic System.arraycopy; 1 call_leaf copy_primitives; 1 call_leaf copy_references; no call
    static void copies(int[] ints, String[] strings, int n) {
        System.arraycopy(ints, 0, ints, 1, n);
        System.arraycopy(strings, 0, strings, 1, n);
    }

    // ir: 3 store int[]; no call_leaf; no call
    static void shortCopy(int[] from, int[] to) { System.arraycopy(from, 0, to, 1, 3); }

    // ir: no intrinsic System.arraycopy; 1 call System.arraycopy
    static void untypedCopy(Object from, Object to) { System.arraycopy(from, 0, to, 1, 3); }

    // ir: intrinsic Object.clone; 1 new_array; 1 new; no call
    static int clones(int[] ints, Object[] results, IntrinsicNodes instance) throws CloneNotSupportedException {
        results[0] = instance.clone();
        return ints.clone().length;
    }

    // ir: intrinsic Array.newArray, Array.getLength; 1 new_array; no call
    static Object reflectedArray(int[] ints) { return Array.newInstance(String.class, Array.getLength(ints)); }

    // ir: 1 new_array; 1 call Array.newArray
    static Object arrayOfAnyType(Class<?> type) { return Array.newInstance(type, 1); }

    // ir: intrinsic Preconditions.checkIndex; 1 guard below; no call
    static int checkedIndex(int index, int length) { return Objects.checkIndex(index, length); }

    // ir: intrinsic StringUTF16.getChar, StringUTF16.putChar
    static void wideChars(String text, StringBuilder builder) { builder.setCharAt(0, text.charAt(0)); }

    // ir: intrinsic Object.getClass, Class.isInstance, Class.cast, Class.isAssignableFrom, Class.getSuperclass, Class.isHidden
    // ir: no call
    static boolean classQueries(Object object, Class<?> type, Class<?> other) {
        return type.isInstance(type.cast(object)) & type.isAssignableFrom(other) & object.getClass().getSuperclass() != type
                & !type.isHidden();
    }

    // ir: no load; no guard; return 1
    static boolean constantClasses() { return Number.class.isAssignableFrom(Integer.class) && !Number.class.isHidden(); }

    // ir: intrinsic Object.hashCode, System.identityHashCode; no call
    static boolean hashes(IntrinsicNodes object) { return object.hashCode() == System.identityHashCode(object); }

    // ir: intrinsic System.nanoTime, System.currentTimeMillis; 2 call_leaf; no call
    static boolean clocks() { return (System.nanoTime() | System.currentTimeMillis()) != 0; }

    // ir: intrinsic Reflection.getCallerClass; no call
    static boolean callerClass() { return MethodHandles.lookup().lookupClass() == IntrinsicNodes.class; }

    // ir: intrinsic Thread.currentThread, Thread.scopedValueCache
    static boolean currentThread() { return Thread.currentThread() != null && SCOPED.get() != null; }

    // ir: intrinsic Thread.currentCarrierThread; no call
    static boolean carrierThread() { return jdk.internal.access.SharedSecrets.getJavaLangAccess().currentCarrierThread() != null; }

    // ir: intrinsic Reference.refersTo0, Reference.clear0, Reference.reachabilityFence
    // ir: 1 load weak; 1 keep_alive; no call
    static boolean weak(WeakReference<Object> reference, Object referent) {
        boolean holds = reference.get() == referent & reference.refersTo(referent);
        reference.clear();
        Reference.reachabilityFence(referent);
        return holds;
    }

    // ir: intrinsic PhantomReference.refersTo0, PhantomReference.clear0; no call
    static boolean phantom(PhantomReference<Object> reference, Object referent) {
        boolean holds = reference.refersTo(referent);
        reference.clear();
        return holds;
    }

    // ir: intrinsic MethodHandleImpl.isCompileConstant, MethodHandleImpl.profileBoolean; 1 guard !unreached; return 1
    static int guardedHandle(boolean test) throws Throwable { return (int) GUARDED.invokeExact(test); }

    // ir: intrinsic Unsafe.getInt, Unsafe.putIntVolatile, Unsafe.compareAndSetInt, Unsafe.weakCompareAndSetInt
    // ir: intrinsic Unsafe.compareAndExchangeInt, Unsafe.getAndAddInt, Unsafe.getAndSetInt
    // ir: 1 load IntrinsicNodes.field; 1 store IntrinsicNodes.field volatile; 2 compare_and_set
    // ir: 1 compare_and_exchange; 1 fetch_add; 1 exchange; no call; no fault_guard
    static int unsafeField(IntrinsicNodes holder) {
        Objects.requireNonNull(holder);
        UNSAFE.putIntVolatile(holder, FIELD, UNSAFE.getInt(holder, FIELD) + 1);
        UNSAFE.compareAndSetInt(holder, FIELD, -1, 0);
        UNSAFE.weakCompareAndSetInt(holder, FIELD, -1, 0);
        return UNSAFE.compareAndExchangeInt(holder, FIELD, -1, 0) + UNSAFE.getAndAddInt(holder, FIELD, 1)
                + UNSAFE.getAndSetInt(holder, FIELD, 5);
    }

    // ir: 1 fault_guard; no call
    static long unsafeMemory(long address) { return UNSAFE.getLong(address); }

    // ir: intrinsic Unsafe.loadFence, Unsafe.storeFence, Unsafe.storeStoreFence, Unsafe.fullFence; 4 fence; no call
    static void fences() {
        UNSAFE.loadFence();
        UNSAFE.storeFence();
        UNSAFE.storeStoreFence();
        UNSAFE.fullFence();
    }

    // ir: intrinsic Unsafe.allocateInstance, Unsafe.shouldBeInitialized0; 1 new; no call
    static Object unsafeInstance() throws InstantiationException {
        return UNSAFE.shouldBeInitialized(IntrinsicNodes.class) ? null : UNSAFE.allocateInstance(IntrinsicNodes.class);
    }

    static long run() throws Throwable {
        IntrinsicNodes instance = new IntrinsicNodes();
        int[] ints = {1, 2, 3, 4, 5};
        Object[] objects = new Object[1];
        StringBuilder builder = new StringBuilder("\u0100");
        long address = UNSAFE.allocateMemory(8);
        UNSAFE.putLong(address, 9);
        long sum = 0;
        for (int i = 1; i < 500; i++) {
            sum += integerMath(i, 7) + (long) (floatingMath(i / 3.0, i) + fused(i, 2) + rawBits(i, i));
            sum += intBits(i, 3) + longBits(i, 3) + twoBytes((short) i, (char) i) + boxes(i).length + unsignedByZero(i, i % 50);
            sum += movedBits(i, i) + reversedBits(i, i) + halves((short) i, i) + (long) floatRoot(i) + unsignedByConstants(i, i);
            spin();
            copies(ints, new String[4], i % 4);
            shortCopy(ints, ints);
            untypedCopy(ints, ints);
            sum += clones(ints, objects, instance) + Array.getLength(reflectedArray(ints)) + arrayOfAnyType(i % 3 == 0 ? int.class : i % 3 == 1 ? String.class : int[].class).getClass().getName().hashCode();
            wideChars("\u0161", builder);
            sum += checkedIndex(i, 500) + guardedHandle(true) + unsafeField(instance) + unsafeMemory(address);
            fences();
            boolean holds = classQueries("", CharSequence.class, String.class) & constantClasses() & hashes(instance) & clocks()
                    & callerClass() & currentThread() & carrierThread() & weak(new WeakReference<>(instance), instance)
                    & phantom(new PhantomReference<>(instance, null), instance) & unsafeInstance() != null;
            if (holds) sum++;
        }
        UNSAFE.freeMemory(address);
        return sum + builder.charAt(0);
    }

    public static void main(String[] args) throws Throwable {
        System.out.println(ScopedValue.where(SCOPED, "bound").call(IntrinsicNodes::run));
    }
}
