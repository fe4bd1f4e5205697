// Each shape of loop that runs in vectors, with the instructions of AVX2.
// flags: -Xbatch -XX:CompileThresholdScaling=0.1 -XX:UseAVX=2
// sources: ../ir/VectorShapes.java
public class VectorShapesAvx2 {
    public static void main(String[] args) throws ReflectiveOperationException { VectorShapes.main(args); }
}
