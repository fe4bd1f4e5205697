// Makes the library generate many lambda forms, species and concatenations that differ only a little,
// and prints what they compute. Its argument changes the values, and the order of the work.
import java.lang.invoke.*;
import java.util.*;

import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

public class CachedHandles {
    record Apple(int weight) {}

    record Pear(int weight) {}

    static String join(Object a, long b, double c) { return a + "/" + b + "/" + c + "/" + (b > 0); }

    static long negate(long x) { return -x; }

    static boolean isSmall(Object a, long b) { return b < 10; }

    static MethodHandle own(String name, Class<?> result, Class<?>... parameters) throws Exception {
        return lookup().findStatic(CachedHandles.class, name, methodType(result, parameters));
    }

    public static void main(String[] args) throws Throwable {
        long seed = Long.parseLong(args[0]);
        MethodHandle join = own("join", String.class, Object.class, long.class, double.class);
        MethodHandle negate = own("negate", long.class, long.class);
        MethodHandle negated = filterArguments(join, 1, negate);
        List<MethodHandle> handles = new ArrayList<>(List.of(join, negated,
            guardWithTest(own("isSmall", boolean.class, Object.class, long.class), join, negated),
            dropArguments(insertArguments(join, 1, seed * 1000), 1, long.class),
            dropArguments(insertArguments(join, 1, seed, seed / 4.0), 1, long.class, double.class),
            join.asType(methodType(Object.class, Apple.class, int.class, float.class)),
            join.asType(methodType(Object.class, Pear.class, int.class, float.class)),
            join.asSpreader(Object[].class, 2).asCollector(Object[].class, 2),
            join.asSpreader(Object[].class, 3).asCollector(Object[].class, 3),
            catchException(join.asType(methodType(String.class, Pear.class, long.class, double.class)).asType(join.type()),
                           ClassCastException.class, dropArguments(negated, 0, ClassCastException.class))));
        Collections.rotate(handles, (int) seed);
        for (MethodHandle handle : handles) {
            for (Object fruit : List.of(new Apple(1), new Pear(2))) {
                try {
                    // So often that the library gives the handle a form of its own.
                    Object result = null;
                    for (int i = 0; i < 150; i++) result = handle.invoke(fruit, (int) seed, 0.5f);
                    System.out.println(result);
                } catch (ClassCastException e) {
                    System.out.println("not a " + fruit);
                }
            }
        }
        System.out.println(seed + "é" + 1.5f * seed + (char) ('a' + seed) + args.length);
        System.out.println(args.length + "€" + seed + (char) ('a' + seed) + 1.5f * seed);
    }
}
