// A call that sees two classes, or one while the other is loaded but not linked.
public class CachedProfile {
    interface Shape { int sides(); }
    static class Triangle implements Shape { public int sides() { return 3; } }
    static class Square implements Shape { public int sides() { return 4; } }

    static final int FACTOR = Integer.parseInt("1");  // Code that folds it is made again in each run.

    static int sides(Shape shape) { return FACTOR * shape.sides(); }

    public static void main(String[] args) throws Exception {
        Class<?> square = Class.forName("CachedProfile$Square", false, CachedProfile.class.getClassLoader());
        boolean hasSquares = System.in.read() == 's';
        Shape[] shapes = {new Triangle(), hasSquares ? (Shape) square.getDeclaredConstructor().newInstance() : new Triangle()};
        long sum = 0;
        for (int i = 0; i < 200_000; i++) sum += sides(shapes[i & 1]);
        for (int i = 0; i < 2_000; i++) String.format("%d", i);  // Enough to make the cache worth writing.
        System.out.println(sum);
    }
}
