import java.util.concurrent.ThreadLocalRandom;

/** Never rests, and keeps two promises at every instruction: COUNT anchors, and at least COUNT tokens. */
public class Busy {
    static final int COUNT = 20_000;

    static class Anchor {
        Token token = new Token();
    }

    static class Token {
        final int[] weight = new int[3];
    }

    static final Anchor[] ANCHORS = new Anchor[COUNT];
    static volatile Object sink;

    // Between the two stores, only a register or a slot holds `first`.
    static void swap(int i, int j) {
        Anchor first = ANCHORS[i];
        ANCHORS[i] = ANCHORS[j];
        ANCHORS[j] = first;
    }

    static void shuffle() {
        for (int i = 1, j = 0; ; i = (i + 1) % COUNT, j = (j + 7919) % COUNT) swap(i, j);
    }

    static synchronized void renew(int depth) {
        if (depth == 0) throw new IllegalStateException();
        for (int i = 0; i < 200; i++) ANCHORS[ThreadLocalRandom.current().nextInt(COUNT)].token = new Token();
        sink = new byte[depth * 1000];
        renew(depth - 1);
    }

    static void churn(int roundsPerCollection) {
        for (int round = 1; ; round++) {
            try {
                renew(round % 20);
            } catch (IllegalStateException expected) {
                if (round % roundsPerCollection == 0) System.gc();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        java.util.Arrays.setAll(ANCHORS, i -> new Anchor());
        Thread.ofPlatform().name("shuffler").daemon().start(Busy::shuffle);
        Thread.ofPlatform().name("churner").daemon().start(() -> churn(args[0].equals("compacting") ? 1 : 1000));
        Thread.sleep(100);
        System.out.println("ready");
        System.in.read();
    }
}
