// Records, pattern switches, exceptions, reflection and serialization.
package bench;

import module java.base;
import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
public class Language {
    sealed interface Shape extends Serializable {}

    record Circle(double radius) implements Shape {}

    record Box(int width, int height) implements Shape {}

    record Pair(Shape first, Shape second) implements Shape {}

    public static class Bean {
        public int count;

        public int add(int amount) {
            return count += amount;
        }
    }

    final List<Shape> shapes = Arrays.stream(Data.ints(500, 100)).mapToObj(Language::shape).toList();
    final List<String> words = Data.words(500);
    final Class<?>[] classes = {String.class, int[].class, List.class, ArrayList.class, int.class, Box.class, Number.class};

    static Shape shape(int n) {
        return n % 3 == 0 ? new Circle(n) : n % 3 == 1 ? new Box(n, 3) : new Pair(shape(n / 2), shape(n / 5));
    }

    static double area(Shape shape) {
        return switch (shape) {
            case Circle(double radius) when radius > 50 -> 1;
            case Circle circle -> Math.PI * circle.radius * circle.radius;
            case Box(int width, int height) -> width * height;
            case Pair(Shape first, Shape second) -> area(first) + area(second);
        };
    }

    static int descend(int depth) {
        if (depth == 0) throw new IllegalStateException("at the bottom");
        try {
            return descend(depth - 1) + 1;
        } finally {
            Thread.onSpinWait();
        }
    }

    @Benchmark
    public double patternSwitch() {
        double total = 0;
        for (Shape shape : shapes) total += area(shape);
        return total;
    }

    @Benchmark
    public int recordMethods() {
        return new HashSet<>(shapes).size() + shapes.subList(0, 20).toString().length();
    }

    @Benchmark
    public int stringSwitch() {
        int total = 0;
        for (String word : words) {
            total += switch (word.substring(0, 1)) {
                case "a", "e", "i" -> 1;
                case "1", "2" -> 2;
                default -> ("#" + word + total).length();
            };
        }
        return total;
    }

    @Benchmark
    public int exceptions() {
        int total = 0;
        for (int i = 0; i < 20; i++) {
            try {
                total += i % 2 == 0 ? descend(i % 7) : Integer.parseInt(words.get(i));
            } catch (IllegalStateException | NumberFormatException e) {
                total += e.getMessage().length();
            }
        }
        return total;
    }

    @Benchmark
    public int classQueries() {
        int total = 0;
        for (int i = 0; i < 700; i++) {
            Class<?> type = classes[i % 7];
            if (type.isAssignableFrom(classes[i / 100])) total++;
            if (type.isInstance(words) || type.isArray() || type.isInterface()) total++;
            if (type.getSuperclass() == Object.class || type.isHidden()) total++;
        }
        return total;
    }

    @Benchmark
    public int reflectiveCalls() throws ReflectiveOperationException {
        Method add = Bean.class.getMethod("add", int.class);
        Field count = Bean.class.getField("count");
        Constructor<Bean> constructor = Bean.class.getConstructor();
        int total = 0;
        for (int i = 0; i < 300; i++) {
            Bean bean = constructor.newInstance();
            total += (Integer) add.invoke(bean, i) + count.getInt(bean);
        }
        return total;
    }

    @Benchmark
    public int reflectiveArrays() {
        int total = 0;
        for (int i = 0; i < 300; i++) {
            Object array = java.lang.reflect.Array.newInstance(classes[i % 7], 1 + i % 5);
            total += java.lang.reflect.Array.getLength(array) + (java.lang.reflect.Array.get(array, 0) == null ? 0 : 1);
        }
        return total;
    }

    @Benchmark
    public int proxies() {
        var negate = (IntUnaryOperator) java.lang.reflect.Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {IntUnaryOperator.class}, (_, _, arguments) -> -(int) arguments[0]);
        int total = 0;
        for (int i = 0; i < 1000; i++) total += negate.applyAsInt(i);
        return total;
    }

    @Benchmark
    public int serialization() throws IOException, ClassNotFoundException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeObject(List.of(new ArrayList<>(shapes.subList(0, 40)), new TreeSet<>(words.subList(0, 40))));
        }
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject().hashCode();
    }
}
