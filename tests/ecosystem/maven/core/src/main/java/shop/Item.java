package shop;

import java.math.BigDecimal;

public record Item(String name, BigDecimal price, int count) {
    public Item {
        if (count <= 0) throw new IllegalArgumentException("no " + name);
    }

    public BigDecimal cost() {
        return price.multiply(BigDecimal.valueOf(count));
    }
}
