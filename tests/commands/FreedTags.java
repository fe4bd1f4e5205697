// Prints how many of its objects an agent has heard to be freed, after a search for them or a forced collection.
public class FreedTags {
    static native int heardOf(int count, boolean isForced);

    public static void main(String[] args) {
        System.loadLibrary("freed_tags");
        System.out.println(heardOf(10, args[0].equals("force")));
    }
}
