// The operations of the Vector API with the instructions of AVX2.
// flags: --add-modules=jdk.incubator.vector -Xbatch -XX:CompileThresholdScaling=0.005
// flags: -XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockExperimentalVMOptions -XX:-EnableVectorSupport -XX:OptimizeOnly=optimized
// flags: -XX:UseAVX=2
// sources: VectorOperations.java
public class VectorOperationsAvx2 {
    public static void main(String[] arguments) throws Exception { VectorOperations.main(new String[] {"256"}); }
}
