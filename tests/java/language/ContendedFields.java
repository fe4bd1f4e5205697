// @Contended keeps groups of fields on cache lines of their own, and every field keeps its value.
// flags: -XX:-RestrictContended --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED --add-exports=java.base/jdk.internal.vm.annotation=ALL-UNNAMED
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.Contended;

public class ContendedFields {
    static class Counters {
        int plain;
        @Contended long alone;
        @Contended("ends") Object head;
        @Contended byte alsoAlone;
        @Contended("ends") int tail;
        @Contended("other") short other;
        @Contended static int shared = 7;
    }

    public static void main(String[] args) {
        String[] names = {"plain", "alone", "head", "alsoAlone", "tail", "other"};
        Unsafe unsafe = Unsafe.getUnsafe();
        for (String one : names) {
            System.out.print(one + " is near");
            for (String another : names) {
                long distance = unsafe.objectFieldOffset(Counters.class, one) - unsafe.objectFieldOffset(Counters.class, another);
                if (Math.abs(distance) < 128) System.out.print(" " + another);
            }
            System.out.println();
        }
        Counters counters = new Counters();
        counters.head = "head".repeat(2);
        counters.tail = -1;
        System.gc();
        System.out.println(counters.head + " " + counters.tail + " " + counters.alone + " " + Counters.shared);
    }
}
