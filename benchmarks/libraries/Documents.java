// Gson and SnakeYAML carry the same orders to text and back, by reflection and as trees.
// packages: libgoogle-gson-java libyaml-snake-java
// jars: gson.jar snakeyaml.jar
// flags: -Xmx512m
import module java.base;
import com.google.gson.Gson;
import org.yaml.snakeyaml.Yaml;

public class Documents {
    static class Line {
        String product;
        int quantity;
        BigDecimal price;
    }

    static class Order {
        long id;
        DayOfWeek day;
        List<Line> lines;
    }

    static final Gson GSON = new Gson();
    static final String JSON = IntStream.range(0, 300).mapToObj(i -> """
            {"id": %1$d, "day": "FRIDAY", "lines": [{"product": "tea \\"%1$d\\"", "quantity": 3, "price": %1$d.25},
                                                    {"product": "cups", "quantity": %1$d, "price": 7.5}]}
            """.formatted(i)).collect(Collectors.joining(",", "[", "]"));

    static Object work() {
        String json = JSON;
        for (int i = 0; i < 25; i++) json = GSON.toJson(GSON.fromJson(json, Order[].class));
        Object tree = GSON.fromJson(json, Object.class);
        for (int i = 0; i < 2; i++) tree = new Yaml().load(new Yaml().dump(tree));
        return GSON.toJson(tree).hashCode();
    }

    public static void main(String[] args) throws Exception {
        repeat(30, Documents::work);
    }

    /** Prints each round's result, and reports the first round's time and the median of the last third. */
    static void repeat(int rounds, Callable<?> work) throws Exception {
        long[] nanos = new long[rounds];
        for (int round = 0; round < rounds; round++) {
            long start = System.nanoTime();
            Object result = work.call();
            nanos[round] = System.nanoTime() - start;
            System.out.println(result);
        }
        Arrays.sort(nanos, rounds * 2 / 3, rounds);
        System.err.println("metric first_ms " + nanos[0] / 1e6);
        System.err.println("metric peak_ms " + nanos[rounds * 5 / 6] / 1e6);
    }
}
