// Commons Math: decompositions, a Fourier transform, an orbit, percentiles and clustering.
// packages: libcommons-math3-java
// jars: commons-math3.jar
// flags: -Xmx512m
// sources: ../Rounds.java
import java.util.Arrays;
import org.apache.commons.math3.linear.*;
import org.apache.commons.math3.ml.clustering.*;
import org.apache.commons.math3.ode.FirstOrderDifferentialEquations;
import org.apache.commons.math3.ode.nonstiff.DormandPrince853Integrator;
import org.apache.commons.math3.random.*;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.apache.commons.math3.transform.*;

public class Numerics {
    static class Orbit implements FirstOrderDifferentialEquations {
        public int getDimension() { return 4; }

        public void computeDerivatives(double time, double[] y, double[] change) {
            double square = y[0] * y[0] + y[1] * y[1], cube = square * Math.sqrt(square);
            change[0] = y[2];
            change[1] = y[3];
            change[2] = -y[0] / cube;
            change[3] = -y[1] / cube;
        }
    }

    static Object work() {
        RandomGenerator random = new Well19937c(1);
        double[] samples = new double[1 << 16];
        Arrays.setAll(samples, _ -> random.nextGaussian());
        double[][] rows = new double[100][];
        Arrays.setAll(rows, i -> Arrays.copyOfRange(samples, 100 * i, 100 * i + 100));
        RealMatrix matrix = MatrixUtils.createRealMatrix(rows);
        double[] orbit = {1, 0, 0, 1.2};
        new DormandPrince853Integrator(1e-8, 1, 1e-11, 1e-11).integrate(new Orbit(), 0, orbit, 2000, orbit);
        var points = Arrays.stream(rows).flatMap(row -> java.util.stream.IntStream.range(0, 20)
                .mapToObj(i -> new DoublePoint(Arrays.copyOfRange(row, 3 * i, 3 * i + 3)))).toList();
        return Arrays.toString(new double[] {
            new SingularValueDecomposition(matrix).getNorm(),
            new LUDecomposition(matrix).getSolver().getInverse().multiply(matrix).getTrace(),
            new EigenDecomposition(matrix.add(matrix.transpose())).getRealEigenvalue(0),
            new FastFourierTransformer(DftNormalization.STANDARD).transform(samples, TransformType.FORWARD)[9].abs(),
            new DescriptiveStatistics(samples).getPercentile(90),
            new DBSCANClusterer<DoublePoint>(0.3, 4).cluster(points).size(),
            orbit[0]});
    }

    public static void main(String[] args) throws Throwable {
        Rounds.repeat(30, _ -> work());
    }
}
