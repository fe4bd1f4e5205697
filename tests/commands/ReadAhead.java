// Loads the classes Part0 to Part99, which test_read_ahead.py writes, and adds up their values.
import java.util.function.IntSupplier;

public class ReadAhead {
    public static void main(String[] args) throws Exception {
        // The forerunner gets its lead, however busy the machine is.
        Thread.sleep(Long.parseLong(args[0]));
        long sum = 0;
        for (int i = 0; i < 100; i++) {
            try {
                sum += ((IntSupplier) Class.forName("Part" + i).getConstructor().newInstance()).getAsInt();
            } catch (ClassNotFoundException | LinkageError e) {
                System.out.println(e.getClass().getName() + " " + e.getCause());
            }
        }
        System.out.println(sum);
    }
}
