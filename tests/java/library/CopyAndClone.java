// System.arraycopy and Object.clone: what they copy, and the exact words of each refusal.
import module java.base;

public class CopyAndClone {
    static class Plain { Object copy() throws CloneNotSupportedException { return clone(); } }
    static class Copyable extends Plain implements Cloneable { long wide = -1; Object link = "link"; }
    static class Weak extends WeakReference<Object> implements Cloneable {
        Weak() { super(null); }
        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    public static void main(String[] args) throws Exception {
        Supplier<Object[]> samples = () -> new Object[] {null, "text", new int[] {1, 2, 3}, new long[3], new Object[] {"a", 2, null},
            new String[3], new Integer[] {1, 2, 3}, new int[][] {{1}, null, null}};
        for (int from = 0; from < samples.get().length; from++) {
            for (Object target : samples.get()) copy(samples.get()[from], 0, target, 1, 2);
        }
        for (Object array : List.of(new byte[] {1, 2, 3, 4}, new String[] {"a", "b", "c", "d"})) {
            for (int[] range : new int[][] {{-1, 0, 1}, {0, -1, 1}, {0, 0, -1}, {2, 0, 3}, {0, 2, 3}, {4, 4, 0}, {5, 0, 0},
                    {Integer.MAX_VALUE, 0, Integer.MAX_VALUE}, {0, 1, 3}, {2, 1, 2}}) {
                copy(array, range[0], array, range[1], range[2]);
            }
        }

        Copyable original = new Copyable();
        synchronized (original) {
            original.hashCode();
            Copyable copy = (Copyable) original.copy();
            System.out.println("clone: " + copy.wide + " " + copy.link + ", locked " + Thread.holdsLock(copy));
        }
        for (Callable<Object> refused : List.<Callable<Object>>of(new Plain()::copy, new Weak()::copy)) {
            try {
                refused.call();
            } catch (CloneNotSupportedException e) {
                System.out.println(e);
            }
        }
    }

    static void copy(Object source, int from, Object target, int to, int length) {
        String outcome = "copied";
        try {
            System.arraycopy(source, from, target, to, length);
        } catch (RuntimeException e) {
            outcome = e.toString();
        }
        System.out.println(outcome + " " + Arrays.deepToString(new Object[] {target}));
    }
}
