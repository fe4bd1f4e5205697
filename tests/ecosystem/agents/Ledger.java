import java.util.ArrayList;
import java.util.List;

/** The code that the agents measure, mock and rewrite. */
public final class Ledger {
    private final List<Long> entries = new ArrayList<>();

    public Ledger add(long cents) {
        if (cents == 0) throw new IllegalArgumentException("an empty entry");
        entries.add(cents);
        return this;
    }

    public long balance() {
        return entries.stream().mapToLong(Long::longValue).sum();
    }

    public String state() {
        return switch (Long.signum(balance())) {
            case 1 -> "credit";
            case -1 -> "debit";
            default -> "even";
        };
    }

    public static String currency() {
        return "EUR";
    }

    static void warmUp() {
        for (int i = 1; i < 100_000; i++) {
            if (new Ledger().add(i).add(-7).state().length() + currency().length() < 7) throw new AssertionError();
        }
    }

    public static void main(String[] args) {
        warmUp();
        try {
            new Ledger().add(0);
        } catch (IllegalArgumentException e) {
            System.out.println("refused\t" + e.getMessage());
        }
    }
}
