// The run that shows which of the snapshot's pages every program writes to.
public class LeastProgram {
    public static void main(String[] args) {
        System.out.println();
    }
}
