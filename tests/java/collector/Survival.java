// Objects keep their contents, identity hashes and locks while collections of both kinds move them.
// flags: -Xmx32m
import java.util.*;

public class Survival {
    static final class Cell {
        final int id;
        Object payload;
        Cell next;

        Cell(int id) { this.id = id; }
    }

    static volatile Object garbage;
    static Cell fromStatic;

    static void churn(int megabytes) {
        for (int i = 0; i < megabytes * 64; i++) garbage = new byte[16 << 10];
    }

    static Object payload(int id) {
        return switch (id % 5) {
            case 0 -> new Object();
            case 1 -> new byte[id % 23];
            case 2 -> new long[id % 7];
            case 3 -> id % 1000 == 3 ? new Object[70_000] : new Object[id % 9];
            default -> Integer.toString(id);
        };
    }

    /** Old cells are given young payloads, so only their cards keep those alive. */
    static void hashesAndCards() {
        Cell[] cells = new Cell[4000];
        int[] hashes = new int[cells.length];
        Arrays.setAll(cells, Cell::new);
        int changed = 0;
        for (int round = 0; round < 6; round++) {
            for (int i = round % 2; i < cells.length; i += round == 0 ? 1 : 2) {
                cells[i].payload = payload(i);
                hashes[i] = System.identityHashCode(cells[i].payload);
            }
            if (round % 3 == 0) System.gc();
            else churn(24);
            for (Cell cell : cells) if (System.identityHashCode(cell.payload) != hashes[cell.id]) changed++;
        }
        System.out.println("hashes changed: " + changed + ", last payload " + cells[3999].payload);
    }

    /** Each frame holds a lock and a local on the way down, and checks both on the way back. */
    static int locksAndFrames(int depth) {
        Cell mine = new Cell(depth);
        mine.next = fromStatic;
        fromStatic = mine;
        synchronized (mine) {
            if (depth == 0) {
                churn(24);
                System.gc();
                return 0;
            }
            int intact = locksAndFrames(depth - 1);
            fromStatic = fromStatic.next;
            return Thread.holdsLock(mine) && mine.id == depth && fromStatic == mine ? intact + 1 : intact;
        }
    }

    static void bulkCopies() {
        Object[] old = new Object[100_000];
        System.gc();
        Object[] young = new Object[300];
        Arrays.setAll(young, Cell::new);
        System.arraycopy(young, 0, old, 77_777, young.length);
        Object[] copy = young.clone();
        young = null;
        churn(24);
        int intact = 0;
        for (int i = 0; i < copy.length; i++) if (old[77_777 + i] == copy[i] && ((Cell) copy[i]).id == i) intact++;
        System.out.println("copied elements intact: " + intact);
    }

    public static void main(String[] args) {
        hashesAndCards();
        System.out.println("frames intact: " + locksAndFrames(200));
        bulkCopies();
    }
}
