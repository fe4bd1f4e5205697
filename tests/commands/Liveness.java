import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Programs that would hang, or lose what they hold, if the runtime let them. */
public class Liveness {
    static final ScopedValue<String> USER = ScopedValue.newInstance();
    static final ScopedValue.Carrier AS_ADMIN = ScopedValue.where(USER, "admin");
    static final Object GATE = new Object();
    static int attempts;
    static volatile int sink;
    static volatile boolean isFull, isThrough;
    static volatile Object[] hoard;

    static void bindAtTheEdge(Runnable nothing) {
        try {
            bindAtTheEdge(nothing);
        } catch (StackOverflowError edge) {
            attempts = 40;
        }
        try {
            if (attempts-- > 0) AS_ADMIN.run(nothing);
        } catch (StackOverflowError | RuntimeException refused) {
            sink++;
        }
    }

    static void bindings() throws InterruptedException {
        for (int i = 0; i < 50_000; i++) USER.isBound();
        var users = new java.util.TreeSet<String>();
        for (int round = 0; round < 200; round++) {
            Runnable request = () -> {
                for (int i = 0; i < 50; i++) AS_ADMIN.run(() -> {});
                bindAtTheEdge(() -> {});
                users.add(USER.get());
            };
            Thread thread = new Thread(null, () -> ScopedValue.where(USER, "guest").run(request), "", 256 << 10);
            thread.setUncaughtExceptionHandler((_, _) -> {});
            thread.start();
            thread.join();
        }
        System.out.println(users);
    }

    static boolean keepsLocal(int iterations) {
        Object held = new Object();
        var weak = new WeakReference<>(held);
        for (int i = 0; i <= iterations; i++) {
            if (i % 10_000 == 0) System.gc();
            sink++;
        }
        return weak.get() != null;
    }

    static void spin(String name, Consumer<CodeBuilder> body) throws Exception {
        byte[] bytes = ClassFile.of().build(ClassDesc.of(name), type -> type.withVersion(49, 0).withMethodBody(
                "spin", MethodTypeDesc.of(CD_void, CD_Throwable), ClassFile.ACC_STATIC | ClassFile.ACC_PUBLIC, body));
        var spin = MethodHandles.lookup().defineClass(bytes).getMethod("spin", Throwable.class);
        Thread thread = Thread.ofPlatform().daemon().start(() -> {
            try {
                spin.invoke(null, new Exception());
            } catch (ReflectiveOperationException e) {
                e.printStackTrace();
            }
        });
        while (thread.isAlive() && !List.of(thread.getStackTrace()).toString().contains(name)) Thread.sleep(5);
        Thread.sleep(50);
        System.gc();
        System.out.println(name + " " + thread.getState());
    }

    static void loops() throws Exception {
        spin("Rethrow", code -> {
            var again = code.aload(0).newBoundLabel();
            code.athrow().exceptionCatchAll(again, code.endLabel(), again);
        });
        spin("Divide", code -> {
            var again = code.aload(0).newBoundLabel();
            code.pop().iconst_0().iconst_0().idiv().pop().return_().exceptionCatchAll(again, code.endLabel(), again);
        });
        spin("Switch", code -> {
            var again = code.newBoundLabel();
            code.iconst_0().tableswitch(again, List.of(SwitchCase.of(0, again)));
        });
        spin("Subroutine", code -> {
            var subroutine = code.newLabel();
            var again = code.newBoundLabel();
            code.with(JsrInstruction.of(Opcode.JSR, subroutine)).goto_(again);
            code.labelBinding(subroutine).astore(1).with(RetInstruction.of(1));
        });
    }

    static void fillHeap() {
        for (int length = 1 << 14; length > 0; ) {
            try {
                Object[] link = new Object[length];
                link[0] = hoard;
                hoard = link;
            } catch (OutOfMemoryError e) {
                length /= 8;
            }
        }
    }

    static void fullHeap(boolean hasYielded) throws InterruptedException {
        Thread.State blocked = Thread.State.BLOCKED;
        isFull = isThrough = false;
        Thread worker;
        synchronized (GATE) {
            worker = Thread.startVirtualThread(() -> {
                if (hasYielded) parkBelow(50);
                fillHeap();
                isFull = true;
                synchronized (GATE) {
                    try {
                        GATE.wait(1);
                    } catch (InterruptedException e) {
                        return;
                    }
                }
                hoard = null;
                isThrough = true;
            });
            while (worker.getState() != blocked || !isFull) {}
        }
        while (!isThrough) {}
        worker.join();
        System.out.println("through");
    }

    static void parkBelow(int depth) {
        if (depth == 0) LockSupport.parkNanos(1000);
        else parkBelow(depth - 1);
    }

    static long count(int rounds, int trips) {
        long total = 0;
        for (int i = 0; i < rounds; i++) {
            for (int j = 0; j < trips; j++) total += 3;
        }
        return total;
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "bindings" -> bindings();
            case "short" -> System.out.println(keepsLocal(50_000));
            case "long" -> System.out.println(keepsLocal(200_000));
            case "loops" -> loops();
            case "heap" -> {
                fullHeap(false);
                fullHeap(true);
            }
            default -> {
                for (int i = 0; i < 10_000; i++) count(5, 5);
                System.out.println(count(1_000_000_000, 2_000_000_000));
            }
        }
    }
}
