// Each shape of loop that runs in vectors, with the instructions of SSE.
// flags: -Xbatch -XX:CompileThresholdScaling=0.1 -XX:UseAVX=0
// sources: ../ir/VectorShapes.java
public class VectorShapesSse {
    public static void main(String[] args) throws ReflectiveOperationException { VectorShapes.main(args); }
}
