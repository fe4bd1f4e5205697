// The operations of the Vector API with the instructions of SSE.
// flags: --add-modules=jdk.incubator.vector -Xbatch -XX:CompileThresholdScaling=0.005
// flags: -XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockExperimentalVMOptions -XX:-EnableVectorSupport -XX:OptimizeOnly=optimized
// flags: -XX:UseAVX=0
// sources: VectorOperations.java
public class VectorOperationsSse {
    public static void main(String[] arguments) throws Exception { VectorOperations.main(new String[] {"128"}); }
}
