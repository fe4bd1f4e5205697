// Reads an address that is not mapped, a few Java frames down.
public class Crash {
    public static void main(String[] args) throws Exception {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        System.out.println(readNowhere((sun.misc.Unsafe) field.get(null)));
    }

    static int readNowhere(sun.misc.Unsafe unsafe) {
        return unsafe.getInt(0x12340);
    }
}
