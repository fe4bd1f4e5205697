// Hot code that the agent keeps redefining, while threads of both kinds have frames in it.
// It has no lambda: the library ties the class of each that it links to the loader, on any JVM.
import java.util.concurrent.Callable;

public class Tariff {
    /** The agent puts the number of each redefinition here. */
    public static int edition() { return 0; }

    public static long taxed(long cents) {
        return cents + Long.parseLong(cents * 19 + "00") / 10_000;
    }

    public static <T> T during(Callable<T> action) throws Exception {
        String before = "old code keeps its constants";
        T result = action.call();
        if (before != "old code keeps its constants") throw new AssertionError(before);
        return result;
    }
}
