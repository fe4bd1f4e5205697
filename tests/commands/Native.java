/** Calls native.c, which does what its argument says. embedder.c calls `nulls` and `exit`. */
public class Native {
    long number;

    static native void run(String action, Native object, int[] array);

    static int fail() { throw new IllegalStateException(); }
    static int succeed() { return 1; }
    static void exit(int status) { System.exit(status); }
    static int length(int[] array) { return array.length; }

    /** Optimized code finds a null by faulting, so this needs the VM's own handler. */
    static int nulls() {
        int count = 0;
        int[] array = {};
        for (int i = 1; i <= 90_000; i++) {
            try {
                length(i % 30_000 == 0 ? null : array);
            } catch (NullPointerException e) {
                count++;
            }
        }
        return count;
    }

    public static void main(String[] args) {
        System.loadLibrary("native");
        for (String action : args[0].split(",")) {
            try {
                run(action, new Native(), new int[4]);
            } catch (IllegalStateException e) {
                System.out.println("caught");
            }
            if (action.equals("handle")) System.out.println(nulls() + " nulls");
        }
    }
}
