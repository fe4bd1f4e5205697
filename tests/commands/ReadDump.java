import java.io.File;
import org.netbeans.lib.profiler.heap.*;

/** Prints what NetBeans' reader finds in a dump of Inspected. */
public class ReadDump {
    public static void main(String[] args) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        long objects = 0;
        for (Object type : heap.getAllClasses()) objects += ((JavaClass) type).getInstancesCount();
        System.out.println("objects " + objects + " classes " + heap.getAllClasses().size());

        long ids = 0, rooted = 0;
        for (Object each : heap.getJavaClassByName("Inspected$Session").getInstances()) {
            Instance session = (Instance) each;
            ids += (Integer) session.getValueOfField("id");
            if (session.getNearestGCRootPointer() != null) rooted++;
        }
        System.out.println("ids " + ids + " rooted " + rooted);
        Instance sample = (Instance) heap.getJavaClassByName("Inspected").getValueOfStaticField("SAMPLE");
        System.out.println("sample " + sample.getValueOfField("big") + " " + sample.getValueOfField("real"));
        for (Object root : heap.getGCRoots()) {
            if (root instanceof ThreadObjectGCRoot thread && thread.getStackTrace().length > 0) {
                System.out.println("at " + thread.getStackTrace()[0]);
            }
        }
    }
}
