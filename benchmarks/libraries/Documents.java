// Gson and SnakeYAML carry the same orders to text and back, by reflection and as trees.
// packages: libgoogle-gson-java libyaml-snake-java
// jars: gson.jar snakeyaml.jar
// flags: -Xmx512m
// sources: ../Rounds.java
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

    public static void main(String[] args) throws Throwable {
        Rounds.repeat(30, _ -> work());
    }
}
