// Later versions of classes in Cached.java.
class Library {
    static int step(int x) { return x * 5; }
}

class Base {
    long added = -1;
    int first = 1;

    int early() { return -1; }

    int weight() { return 20; }
}

class Heir {}
