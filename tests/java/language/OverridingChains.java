// What a call selects in every chain of four classes that lie in two packages and declare m() public,
// package-private or not at all.
import module java.base;
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

public class OverridingChains extends ClassLoader {
    static final MethodTypeDesc M = MethodTypeDesc.of(CD_int);
    static final int NONE = -1, LENGTH = 4;
    int count;

    /** Its m() returns its level, and its static `call` calls that method on any instance. */
    Class<?> define(String place, int access, int level, Class<?> parent) {
        ClassDesc self = ClassDesc.of(place + ".C" + count++), above = ClassDesc.of(parent.getName());
        byte[] bytes = ClassFile.of().build(self, type -> {
            type.withFlags(ACC_PUBLIC).withSuperclass(above)
                    .withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC, code -> code.aload(0).invokespecial(above, INIT_NAME, MTD_void).return_());
            if (access == NONE) return;
            type.withMethodBody("m", M, access, code -> code.loadConstant(level).ireturn());
            if (level == LENGTH - 1) return;
            type.withMethodBody("call", MethodTypeDesc.of(CD_int, CD_Object), ACC_PUBLIC | ACC_STATIC,
                    code -> code.aload(0).checkcast(self).invokevirtual(self, "m", M).ireturn());
        });
        return defineClass(null, bytes, 0, bytes.length);
    }

    void extend(Class<?> parent, int level, List<Method> callers, StringBuilder selections) throws ReflectiveOperationException {
        if (level == LENGTH) {
            Object receiver = parent.getConstructor().newInstance();
            for (Method caller : callers) selections.append(caller.invoke(null, receiver));
            selections.append(' ');
            return;
        }
        for (String place : level == 0 ? List.of("p") : List.of("p", "q")) {
            for (int access : level == 0 || level == LENGTH - 1 ? new int[] {0, ACC_PUBLIC} : new int[] {NONE, 0, ACC_PUBLIC}) {
                Class<?> type = define(place, access, level, parent);
                List<Method> all = new ArrayList<>(callers);
                if (access != NONE && level < LENGTH - 1) all.add(type.getDeclaredMethod("call", Object.class));
                extend(type, level + 1, all, selections);
            }
        }
        if (level == 2) selections.append('\n');
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        var selections = new StringBuilder();
        new OverridingChains().extend(Object.class, 0, List.of(), selections);
        System.out.print(selections);
    }
}
