// The collections that most programs use, besides the maps of kernels/Maps.
package bench;

import module java.base;
import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
public class Containers {
    final int[] keys = Data.ints(2000, 5000);
    final List<String> words = new ArrayList<>(Data.words(1000));
    final Object[] owners = Stream.generate(Object::new).limit(500).toArray();
    final Map<Object, Integer> weak = new WeakHashMap<>();

    @Benchmark
    public int listInsertAndRemove() {
        List<Integer> list = new ArrayList<>();
        for (int key : keys) {
            list.add(key % (list.size() + 1), key);
            if (list.size() > 24) list.remove(key % 24);
        }
        return list.hashCode();
    }

    @Benchmark
    public int toArray() {
        int total = 0;
        for (int i = 0; i < 500; i++) {
            List<String> part = words.subList(i, i + i % 12);
            total += part.toArray().length + new ArrayList<>(part).toArray(new String[0]).length;
            total += List.copyOf(part).toArray(String[]::new).length;
        }
        return total;
    }

    @Benchmark
    public int priorityQueue() {
        Queue<Integer> queue = new PriorityQueue<>(Comparator.reverseOrder());
        for (int key : keys) queue.add(key);
        int hash = 0;
        while (!queue.isEmpty()) hash = hash * 31 + queue.poll();
        return hash;
    }

    @Benchmark
    public int deques() {
        int total = 0;
        for (Deque<String> deque : List.of(new ArrayDeque<String>(), new LinkedList<String>())) {
            for (String word : words) {
                deque.addLast(word);
                if (deque.size() > 40) total += deque.pollFirst().length();
            }
            for (String word : deque) total += word.length();
        }
        return total;
    }

    @Benchmark
    public String sortByComparator() {
        List<String> copy = new ArrayList<>(words);
        copy.sort(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
        return copy.get(100);
    }

    @Benchmark
    public int sortPrimitives() {
        int[] copy = keys.clone();
        Arrays.sort(copy);
        return Arrays.binarySearch(copy, keys[7]);
    }

    @Benchmark
    public int bitAndEnumSets() {
        BitSet bits = new BitSet();
        Map<Month, Integer> counts = new EnumMap<>(Month.class);
        for (int key : keys) {
            bits.flip(key);
            Month month = Month.values()[key % 12];
            if (EnumSet.of(Month.MAY, month).size() == 2) counts.merge(month, 1, Integer::sum);
        }
        return bits.stream().sum() + counts.get(Month.JUNE);
    }

    @Benchmark
    public int weakAndIdentityMaps() {
        Map<Object, Integer> identity = new IdentityHashMap<>();
        int total = 0;
        for (Object owner : owners) identity.put(owner, weak.computeIfAbsent(owner, _ -> 1));
        for (int key : keys) total += weak.get(owners[key % 500]) + identity.get(owners[key % 499]);
        return total;
    }

    @Benchmark
    public int weakReferences() {
        int found = 0;
        for (Object owner : owners) {
            Reference<Object> reference = new WeakReference<>(owner);
            if (reference.get() == owner) found++;
            if (found % 4 == 0) reference.clear();
        }
        return found;
    }

    @Benchmark
    public int immutableCollections() {
        int total = 0;
        for (int i = 0; i < 300; i++) {
            String word = words.get(i);
            Map<String, Integer> map = Map.of(word, i, "-", 1, "+", 2);
            total += map.get(word) + List.of(word, "a", "b").indexOf("b") + Set.of(word, "*").size();
        }
        return total;
    }
}
