package shop;

import static org.junit.jupiter.api.Assertions.*;

import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ItemTest {
    @ParameterizedTest
    @CsvSource({"0.10, 3, 0.30", "2, 1, 2", "19.99, 100, 1999.00"})
    void costsItsPriceTimesItsCount(BigDecimal price, int count, BigDecimal cost) {
        assertEquals(cost, new Item("tea", price, count).cost());
    }

    @Test
    void hasACount() {
        assertThrows(IllegalArgumentException.class, () -> new Item("tea", BigDecimal.ONE, 0));
    }
}
