// Threads that each start at another class of a ring of supertypes all get an error, though each holds its class's lock.
import module java.base;
import static java.lang.classfile.ClassFile.*;

public class CircularSupertypes {
    static class RingLoader extends ClassLoader {
        static { registerAsParallelCapable(); }

        final int size;
        final boolean ofInterfaces;
        final CountDownLatch allLocked;

        RingLoader(int size, boolean ofInterfaces) {
            this.size = size;
            this.ofInterfaces = ofInterfaces;
            allLocked = new CountDownLatch(size);
        }

        /** Each thread stops here, inside its first definition, until all have got as far or have failed. */
        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("Ring") && !name.equals(Thread.currentThread().getName())) {
                allLocked.countDown();
                try {
                    allLocked.await();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }
            return super.loadClass(name, resolve);
        }

        @Override protected Class<?> findClass(String name) {
            ClassDesc next = ClassDesc.of("Ring" + (name.charAt(4) - '0' + 1) % size);
            byte[] bytes = ClassFile.of().build(ClassDesc.of(name), b -> {
                if (ofInterfaces) b.withFlags(ACC_INTERFACE | ACC_ABSTRACT).withInterfaceSymbols(next);
                else b.withSuperclass(next);
            });
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    public static void main(String[] args) throws Exception {
        ring(2, false);
        ring(3, false);
        ring(2, true);
    }

    static void ring(int size, boolean ofInterfaces) throws InterruptedException {
        RingLoader loader = new RingLoader(size, ofInterfaces);
        String[] outcomes = new String[size];
        List<Thread> threads = IntStream.range(0, size).mapToObj(i -> Thread.ofPlatform().name("Ring" + i).start(() -> {
            try {
                outcomes[i] = Class.forName("Ring" + i, false, loader).toString();
            } catch (ClassNotFoundException | LinkageError e) {
                outcomes[i] = e.getClass().getSimpleName();
            }
            loader.allLocked.countDown();
        })).toList();
        for (Thread thread : threads) thread.join();
        System.out.println(Arrays.toString(outcomes));
    }
}
