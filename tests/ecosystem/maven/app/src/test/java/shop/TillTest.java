package shop;

import static org.junit.jupiter.api.Assertions.*;

import java.math.BigDecimal;
import org.junit.jupiter.api.Test;

class TillTest {
    @Test
    void addsCosts() {
        assertEquals(new BigDecimal(21), Till.total(new Item("a", BigDecimal.TEN, 2), new Item("b", BigDecimal.ONE, 1)));
    }
}
