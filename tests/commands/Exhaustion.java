// Uses up the resource that the argument names, and then goes on working.
import static java.lang.constant.ConstantDescs.CD_Object;

import java.io.FileInputStream;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

public class Exhaustion {
    static final byte[] EMPTY_CLASS = ClassFile.of().build(ClassDesc.of("Empty"), type -> type.withSuperclass(CD_Object));

    static class Loader extends ClassLoader {
        Class<?> define() { return defineClass(null, EMPTY_CLASS, 0, EMPTY_CLASS.length); }
    }

    public static void main(String[] args) throws Exception {
        List<Object> kept = new ArrayList<>();
        Semaphore end = new Semaphore(0);
        boolean isMemory = args[0].equals("heap") || args[0].startsWith("class");
        Throwable outcome;
        try {
            while (true) {
                kept.add(switch (args[0]) {
                    case "threads" -> Thread.ofPlatform().start(end::acquireUninterruptibly);
                    case "files" -> new FileInputStream("/dev/null");
                    case "classes" -> new Loader().define();
                    case "class ids" -> Stream.<Class<?>>iterate(new Loader().define(), Class::arrayType).limit(200).toList();
                    default -> new byte[100_000];
                });
            }
        } catch (Throwable e) {
            outcome = e;
        }
        if (isMemory) kept.clear();  // Before anything has to be linked.
        end.release(kept.size());
        while (!kept.isEmpty()) {
            switch (kept.removeLast()) {
                case Thread thread -> thread.join();
                case FileInputStream file -> file.close();
                default -> {}
            }
        }
        System.out.println(outcome);
        Thread.ofPlatform().start(() -> System.out.println("recovered with " + new Loader().define())).join();
    }
}
