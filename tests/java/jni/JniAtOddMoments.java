// JNI on a string that is not constructed, during a class's initialisation, and DestroyJavaVM below Java frames.
// flags: --enable-native-access=ALL-UNNAMED
// native: jni_odd_moments.c
public class JniAtOddMoments {
    static { System.loadLibrary("jni_odd_moments"); }

    static native String describeUnconstructedString();
    static native int callFromNewThread(Class<?> type);
    static native int destroy();

    static class Starting {
        static final int ANSWER = callFromNewThread(Starting.class);

        static int answer() { return 42; }
    }

    public static void main(String[] args) {
        System.out.println(describeUnconstructedString());
        System.out.println(Starting.ANSWER);
        System.out.println("DestroyJavaVM gives " + destroy());
    }
}
