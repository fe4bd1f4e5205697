import java.util.*;

/** Holds about as many objects as its argument says, four for each entry of a map. */
public class Crowd {
    record Person(String name, int age) {}

    static final Map<String, Person> PEOPLE = new HashMap<>();

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < Integer.parseInt(args[0]) / 4; i++) {
            String name = "person " + i;
            PEOPLE.put(name, new Person(name, i % 100));
        }
        System.gc();
        System.out.println("ready");
        System.in.read();
    }
}
