// The results of Math that programs compare exactly, and those that C libraries get wrong.
public class MathCorners {
    static final double[] SPECIAL = {0.0, -0.0, 1, -1, 2, -2, 0.5, -0.5, 3, -3, 1075, -1075, 0x1p53, -0x1p53,
        Double.MIN_VALUE, -Double.MIN_VALUE, Double.MAX_VALUE, -Double.MAX_VALUE, Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY, Double.NaN};

    /** Zeros, infinities and NaN must be StrictMath's; for the rest each may be an ulp from the truth. */
    static void compare(String call, double result, double strict) {
        boolean isOrdinary = Double.isFinite(strict) && strict != 0;
        if (isOrdinary ? !(Math.abs(result - strict) <= Math.ulp(strict)) : Double.compare(result, strict) != 0) {
            throw new AssertionError(call + " gives " + result + ", not " + strict);
        }
    }

    static void compareAll(double x) {
        compare("sin " + x, Math.sin(x), StrictMath.sin(x));
        compare("cos " + x, Math.cos(x), StrictMath.cos(x));
        compare("tan " + x, Math.tan(x), StrictMath.tan(x));
        compare("exp " + x, Math.exp(x), StrictMath.exp(x));
        compare("log " + x, Math.log(x), StrictMath.log(x));
    }

    public static void main(String[] args) {
        for (double x : SPECIAL) {
            compareAll(x);
            for (double y : SPECIAL) compare("pow " + x + " " + y, Math.pow(x, y), StrictMath.pow(x, y));
        }
        compareAll(0x1.6ac5b262ca1ffp849);
        for (int n = -323; n <= 308; n++) {
            if (Math.pow(10, n) != Double.parseDouble("1e" + n)) System.out.println("1e" + n + " is missed");
        }
        long power = 1;
        for (int n = 0; n < 34; n++, power *= 3) {
            if (Math.pow(-3, n) != (n % 2 == 0 ? power : -power)) System.out.println("3^" + n + " is missed");
        }
        System.out.println(Math.pow(10, 23) + " " + Math.exp(1) + " " + Math.log(Math.E) + " " + Math.sin(Math.PI));
        System.out.println(Math.pow(0x1.fffffffffffffp-1, 0.5) == Math.sqrt(0x1.fffffffffffffp-1));
    }
}
