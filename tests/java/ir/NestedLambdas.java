// A method that is entered again through another lambda is no recursion.
import java.util.function.IntUnaryOperator;

public class NestedLambdas {
    static int with(IntUnaryOperator operator, int value) { return operator.applyAsInt(value) * 3 + (value & 5); }

    static int again(int value) { return value == 0 ? 0 : with(NestedLambdas::again, value - 1); }

    // ir: inlines NestedLambdas.with; no call
    static int nested(int value) { return with(a -> with(b -> with(c -> c + 1, b), a), value); }

    // ir: call
    static int recursive(int value) { return with(NestedLambdas::again, value); }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 10_000; i++) sum += nested(i) + recursive(i % 8);
        System.out.println(sum);
    }
}
