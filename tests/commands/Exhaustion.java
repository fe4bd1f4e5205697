// Uses up the resource that the argument names, and then goes on working.
import static java.lang.constant.ConstantDescs.CD_Object;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

public class Exhaustion {
    static final byte[] EMPTY_CLASS = ClassFile.of().build(ClassDesc.of("Empty"), type -> type.withSuperclass(CD_Object));

    static class Loader extends ClassLoader {
        Class<?> define() { return defineClass(null, EMPTY_CLASS, 0, EMPTY_CLASS.length); }
    }

    static class Upcalls {
        static final MethodHandle TARGET = MethodHandles.constant(int.class, 7);
        static final FunctionDescriptor TYPE = FunctionDescriptor.of(ValueLayout.JAVA_INT);

        static Arena make(int count) {
            Arena arena = Arena.ofConfined();
            for (int i = 0; i < count; i++) Linker.nativeLinker().upcallStub(TARGET, TYPE, arena);
            return arena;
        }
    }

    static FileOutputStream writeFile() throws Exception {
        try (var file = new FileOutputStream("file", true)) {
            file.write(new byte[100_000]);
            return file;
        }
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
                    case "code" -> Upcalls.make(1_000);
                    case "disk" -> writeFile();
                    default -> new byte[100_000];
                });
            }
        } catch (Throwable e) {
            outcome = e;
        }
        if (isMemory) kept.clear();  // Before anything has to be linked.
        if (args[0].equals("code")) new java.util.zip.Adler32().update(0);  // A native method needs code too.
        end.release(kept.size());
        while (!kept.isEmpty()) {
            switch (kept.removeLast()) {
                case Thread thread -> thread.join();
                case FileInputStream file -> file.close();
                case Arena arena -> arena.close();
                default -> {}
            }
        }
        if (args[0].equals("code")) Upcalls.make(1_000).close();
        System.out.println(outcome);
        Thread.ofPlatform().start(() -> System.out.println("recovered with " + new Loader().define())).join();
    }
}
