// Decimal and large numbers, dates, Math, and digests.
package bench;

import module java.base;
import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
public class Numbers {
    final double[] values = Data.doubles(1000);
    final int[] integers = Data.ints(1000, Integer.MAX_VALUE);
    final byte[] bytes = Data.bytes(16_384);

    @Benchmark
    public String bigDecimal() {
        BigDecimal balance = new BigDecimal("1000.00");
        for (int i = 0; i < 100; i++) {
            BigDecimal rate = BigDecimal.valueOf(integers[i] % 900, 4).divide(BigDecimal.valueOf(12), MathContext.DECIMAL128);
            balance = balance.add(balance.multiply(rate)).setScale(2, RoundingMode.HALF_EVEN);
        }
        return balance.toPlainString();
    }

    @Benchmark
    public int bigInteger() {
        BigInteger product = BigInteger.ONE;
        for (int i = 0; i < 100; i++) product = product.multiply(BigInteger.valueOf(integers[i])).shiftLeft(3).add(product);
        return product.shiftRight(77).toString().length();
    }

    @Benchmark
    public long dateArithmetic() {
        ZonedDateTime start = ZonedDateTime.of(2020, 1, 31, 12, 0, 0, 0, ZoneId.of("Europe/Paris"));
        long total = 0;
        for (int i = 0; i < 100; i++) total += ChronoUnit.HOURS.between(start, start.plusMonths(i).plusDays(i).with(DayOfWeek.MONDAY));
        return total;
    }

    @Benchmark
    public long dateText() {
        long total = 0;
        for (int i = 0; i < 40; i++) total += LocalDateTime.parse(LocalDateTime.ofEpochSecond(integers[i], 0, ZoneOffset.UTC).format(DateTimeFormatter.ISO_DATE_TIME)).getDayOfYear();
        return total;
    }

    @Benchmark
    public long rounding() {
        long total = 0;
        for (double value : values) total += Math.round(value) + Math.round((float) value * 3) + (int) Math.signum(value);
        return total;
    }

    @Benchmark
    public double remainders() {
        double total = 0;
        for (double value : values) total += value % 7.25;
        return total;
    }

    @Benchmark
    public double transcendentals() {
        double total = 0;
        for (double value : values) total += Math.log10(Math.abs(value)) + Math.cbrt(value) + Math.tanh(value / 500) + Math.atan2(value, 3) + Math.pow(value, 2);
        return (float) total;
    }

    @Benchmark
    public long exactArithmetic() {
        long total = 0;
        for (int value : integers) total = Math.addExact(total, Math.multiplyExact(Math.floorMod(value, 1000), 77) + Math.floorDiv(Math.subtractExact(value, 5), 60));
        return total;
    }

    @Benchmark
    public double randoms() {
        Random random = new Random(1);
        RandomGenerator modern = RandomGeneratorFactory.of("L64X128MixRandom").create(1);
        double total = 0;
        for (int i = 0; i < 1000; i++) total += random.nextInt(100) + modern.nextGaussian();
        return total;
    }

    @Benchmark
    public int md5() throws GeneralSecurityException {
        return MessageDigest.getInstance("MD5").digest(bytes)[0];
    }

    @Benchmark
    public int sha512() throws GeneralSecurityException {
        return MessageDigest.getInstance("SHA-512").digest(bytes)[0];
    }

    @Benchmark
    public int sha3() throws GeneralSecurityException {
        return MessageDigest.getInstance("SHA3-256").digest(bytes)[0];
    }
}
