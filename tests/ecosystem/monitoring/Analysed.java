import com.microsoft.gctoolkit.event.jvm.JVMEvent;
import com.microsoft.gctoolkit.event.g1gc.*;
import com.microsoft.gctoolkit.io.SingleGCLogFile;
import com.microsoft.gctoolkit.message.*;
import com.microsoft.gctoolkit.parser.UnifiedG1GCParser;
import com.tagtraum.perf.gcviewer.imp.DataReaderFacade;
import com.tagtraum.perf.gcviewer.model.GcResourceFile;
import java.nio.file.Path;
import java.util.*;

/** Reads the log of Garbage with GCToolKit and GCViewer. The arguments: the log, and the beans' count and time. */
public class Analysed extends Garbage {
    static List<G1GCPauseEvent> readWithToolKit(Path path) throws Exception {
        var log = new SingleGCLogFile(path);
        check("GCToolKit takes it for G1's", log.diary().isG1GC());
        var pauses = new ArrayList<G1GCPauseEvent>();
        var parser = new UnifiedG1GCParser();
        parser.diary(log.diary());
        parser.publishTo(new JVMEventChannel() {
            public void registerListener(JVMEventChannelListener listener) {}
            public void close() {}
            public void publish(ChannelName channel, JVMEvent event) {
                if (event instanceof G1GCPauseEvent pause) pauses.add(pause);
            }
        });
        log.stream().forEach(parser::receive);
        return pauses;
    }

    public static void main(String[] args) throws Exception {
        double count = Double.parseDouble(args[1]), seconds = Double.parseDouble(args[2]);
        var pauses = readWithToolKit(Path.of(args[0]));
        // It passes over the cleanup pauses of the stock JDK.
        checkNear("GCToolKit's pauses", pauses.size(), count, 0.15);
        checkNear("GCToolKit's pause time", pauses.stream().mapToDouble(JVMEvent::getDuration).sum(), seconds, 0.1);
        for (var kind : List.of(G1Young.class, G1YoungInitialMark.class, G1Remark.class)) {
            check("GCToolKit finds " + kind.getSimpleName(), pauses.stream().anyMatch(kind::isInstance));
        }
        G1GCPauseEvent full = pauses.stream().filter(G1FullGC.class::isInstance).toList().getLast();
        check("GCToolKit's last full collection", full.getGCCause());
        checkNear("GCToolKit's live data", full.getHeap().getOccupancyAfterCollection() * 1024.0, LIVE, 0.1);
        checkNear("GCToolKit's freed memory", pauses.stream().map(G1GCPauseEvent::getHeap)
                .mapToDouble(heap -> (heap.getOccupancyBeforeCollection() - heap.getOccupancyAfterCollection()) * 1024.0).sum(), ALLOCATED - LIVE, 0.05);

        var model = new DataReaderFacade().loadModel(new GcResourceFile(args[0]));
        checkNear("GCViewer's pauses", model.getPause().getN(), count, 0.02);
        checkNear("GCViewer's pause time", model.getPause().getSum(), seconds, 0.1);
    }
}
