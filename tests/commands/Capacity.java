// Fills the heap with arrays of one size, and tells how many it held.
public class Capacity {
    public static void main(String[] args) {
        int bytes = Integer.parseInt(args[0]), count = 0;
        byte[][] arrays = new byte[(int) (Runtime.getRuntime().maxMemory() / bytes) + 1][];
        try {
            for (; count < arrays.length; count++) {
                arrays[count] = new byte[bytes];
                arrays[count][bytes - 1] = (byte) count;
            }
        } catch (OutOfMemoryError full) {
            // That is the measure.
        }
        int damaged = 0;
        for (int i = 0; i < count; i++) if (arrays[i][bytes - 1] != (byte) i) damaged++;
        arrays = null;
        System.out.println(damaged == 0 ? count : -damaged);
    }
}
