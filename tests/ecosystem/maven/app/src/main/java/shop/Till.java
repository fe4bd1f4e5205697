package shop;

import java.math.BigDecimal;
import java.util.stream.Stream;

public class Till {
    static BigDecimal total(Item... items) {
        return Stream.of(items).map(Item::cost).reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    public static void main(String[] args) {
        System.out.println("total\t" + total(new Item("café", new BigDecimal("2.40"), 3), new Item("tea", BigDecimal.ONE, 2)));
    }
}
