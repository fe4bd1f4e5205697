// Defines classes that no other run has seen, or the same ones in each.
import module java.base;

public class OneOffClasses {
    public static void main(String[] args) throws Exception {
        long marker = 0x0102030405060708L;
        byte[] bytes = ClassFile.of().build(ClassDesc.of("OneOff"), type -> type.constantPool().longEntry(marker));
        ByteBuffer view = ByteBuffer.wrap(bytes);
        int place = IntStream.range(0, bytes.length - 7).filter(i -> view.getLong(i) == marker).findFirst().getAsInt();
        long first = Long.getLong("first");
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            view.putLong(place, first + i);
            MethodHandles.lookup().defineHiddenClass(bytes, true);
        }
    }
}
