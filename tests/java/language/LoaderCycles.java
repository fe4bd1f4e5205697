// A cycle of supertypes that passes through loaders which delegate to each other.
import module java.base;

public class LoaderCycles {
    /** It defines one class, and asks `next` for the others of the unnamed package. */
    static class Link extends ClassLoader {
        final String name;
        final byte[] bytes;
        Link next;

        Link(String name, String supertype, boolean isInterface) {
            this.name = name;
            bytes = ClassFile.of().build(ClassDesc.of(name), type -> {
                if (isInterface) {
                    type.withFlags(ClassFile.ACC_PUBLIC | ClassFile.ACC_INTERFACE | ClassFile.ACC_ABSTRACT).withInterfaceSymbols(ClassDesc.of(supertype));
                } else {
                    type.withFlags(ClassFile.ACC_PUBLIC).withSuperclass(ClassDesc.of(supertype));
                }
            });
        }

        @Override
        protected Class<?> findClass(String wanted) throws ClassNotFoundException {
            return wanted.equals(name) ? defineClass(name, bytes, 0, bytes.length) : next.loadClass(wanted);
        }
    }

    static void load(String title, Link... ring) throws ClassNotFoundException {
        for (int i = 0; i < ring.length; i++) ring[i].next = ring[(i + 1) % ring.length];
        for (Link link : ring) {
            try {
                System.out.println(title + ": " + link.loadClass(link.name));
            } catch (LinkageError | StackOverflowError error) {
                System.out.println(title + ": " + error);
            }
        }
    }

    public static void main(String[] args) throws ClassNotFoundException {
        load("classes", new Link("A", "B", false), new Link("B", "A", false));
        load("interfaces", new Link("A", "B", true), new Link("B", "A", true));
        load("three", new Link("A", "B", false), new Link("B", "C", false), new Link("C", "A", false));
        load("behind a class", new Link("A", "B", false), new Link("B", "C", false), new Link("C", "B", false));
        load("no cycle", new Link("A", "B", false), new Link("B", "java.lang.Object", false));
    }
}
