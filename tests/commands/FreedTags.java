// Prints how many of its objects an agent has heard to be freed, once it no longer finds them.
public class FreedTags {
    static native int freedOnceUnfound(int count);

    public static void main(String[] args) {
        System.loadLibrary("freed_tags");
        System.out.println(freedOnceUnfound(Integer.parseInt(args[0])));
    }
}
