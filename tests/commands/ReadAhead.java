// Loads the classes Part0 to Part99, which test_read_ahead.py writes, and adds up their values.
import java.io.*;
import java.nio.*;
import java.util.*;
import java.util.function.IntSupplier;
import java.util.zip.*;

public class ReadAhead {
    /** Inflates classes from a jar that is stored in outer.jar, and prints all that it sees of zlib. */
    static class NestedLoader extends ClassLoader {
        final RandomAccessFile outer = new RandomAccessFile("outer.jar", "r");
        final Map<String, byte[]> entries = new HashMap<>();
        final Inflater inflater = new Inflater(true);

        NestedLoader() throws IOException {
            super(null);
            byte[] all = new byte[(int) outer.length()];
            outer.readFully(all);
            ByteBuffer zip = ByteBuffer.wrap(all).order(ByteOrder.LITTLE_ENDIAN);
            for (int at = 30 + zip.getShort(26); zip.getInt(at) == ZipFile.LOCSIG; ) {
                int data = at + 30 + zip.getShort(at + 26), end = data + zip.getInt(at + 18);
                entries.put(new String(all, at + 30, zip.getShort(at + 26)), Arrays.copyOfRange(all, data, end));
                at = end;
            }
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            byte[] packed = entries.get(name + ".class"), buffer = new byte[1000];
            if (name.endsWith("7")) {
                try (Inflater wrapped = new Inflater()) {
                    wrapped.setInput(packed);
                    System.out.println(wrapped.inflate(buffer));
                } catch (DataFormatException e) {
                    System.out.println(e.getMessage() + " " + Arrays.hashCode(buffer));
                }
            }
            try {
                inflater.reset();
                inflater.setInput(packed);
                int size = inflater.inflate(buffer, 3, name.endsWith("5") ? 100 : 900);
                System.out.println(size + " " + state() + " " + Arrays.hashCode(buffer));
                size += inflater.inflate(buffer, 3 + size, 900 - size);
                inflater.setInput(packed);
                System.out.println(inflater.inflate(ByteBuffer.allocateDirect(9)) + " " + state());
                return defineClass(name, buffer, 3, size);
            } catch (DataFormatException e) {
                throw new ClassNotFoundException(name, e);
            }
        }

        List<Object> state() {
            return List.of(inflater.finished(), inflater.getBytesRead(), inflater.getBytesWritten(), inflater.getRemaining(), inflater.getAdler());
        }
    }

    public static void main(String[] args) throws Exception {
        ClassLoader loader = new File("outer.jar").exists() ? new NestedLoader() : ReadAhead.class.getClassLoader();
        // The forerunner gets its lead, however busy the machine is.
        Thread.sleep(Long.parseLong(args[0]));
        long sum = 0;
        for (int i = 0; i < 100; i++) {
            try {
                sum += ((IntSupplier) Class.forName("Part" + i, true, loader).getConstructor().newInstance()).getAsInt();
            } catch (ClassNotFoundException | LinkageError e) {
                System.out.println(e.getClass().getName() + " " + e.getCause());
            }
        }
        System.out.println(sum);
    }
}
