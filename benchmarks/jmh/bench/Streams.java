// Pipelines that share the library's code, and Optional.
package bench;

import module java.base;
import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
public class Streams {
    record Order(String customer, int quantity, double price) {}

    final List<String> words = Data.words(1000);
    final List<Order> orders = words.stream().map(w -> new Order(w.substring(0, 1), w.length(), w.hashCode() % 97)).toList();

    // As in any large program, the library has met many other lambdas and sources first.
    @Setup
    public void runOtherPipelines() {
        for (int i = 0; i < 20; i++) {
            words.stream().map(String::length).filter(n -> n > 2).map(n -> n * 2L).reduce(0L, Long::sum);
            new HashSet<>(words).stream().filter(w -> w.contains("a")).map(String::trim).sorted().findFirst();
            orders.stream().map(Order::customer).filter(Objects::nonNull).distinct().toList();
            Stream.of(words.toArray()).filter(String.class::isInstance).map(Object::hashCode).limit(500).count();
            IntStream.range(0, 500).map(n -> n + 1).filter(n -> n > 3).mapToObj(Integer::toString).toList();
        }
    }

    @Benchmark
    public int filterMapSum() {
        return orders.stream().filter(o -> o.price > 0).map(Order::customer).mapToInt(String::length).sum();
    }

    @Benchmark
    public int grouping() {
        return orders.stream().collect(Collectors.groupingBy(Order::customer, Collectors.summingInt(Order::quantity))).hashCode();
    }

    @Benchmark
    public long nestedRanges() {
        return IntStream.range(0, 40).flatMap(i -> IntStream.range(i, 60).map(j -> i * j)).filter(n -> n % 3 == 0).count();
    }

    @Benchmark
    public int shortPipelines() {
        int total = 0;
        for (int i = 0; i < 200; i++) {
            total += words.subList(i, i + 4).stream().filter(w -> w.length() > 4).map(String::length).toList().size();
        }
        return total;
    }

    @Benchmark
    public int optionals() {
        int total = 0;
        for (String word : words) {
            total += Optional.of(word).filter(w -> w.charAt(0) > '9').map(String::length).orElseGet(() -> -1);
        }
        return total;
    }
}
