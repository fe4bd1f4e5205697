// Only the entry `this_class` means a hidden class. Its name, wherever else it stands, means the loader's class.
import module java.base;
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

public class HiddenNamesakes {
    static class Twin {}

    static Twin one;
    static Twin[] many;
    static Object any;

    static final ClassDesc HOST = ClassDesc.of("HiddenNamesakes"), TWIN = ClassDesc.of("HiddenNamesakes$Twin");

    public static void main(String[] args) throws Exception {
        report("itself as an Object", CD_Object, c -> c.aload(0).putstatic(HOST, "any", CD_Object));
        report("itself as its namesake", CD_Object, c -> c.aload(0).putstatic(HOST, "one", TWIN));
        report("itself as the namesake that it extends", null, c -> c.aload(0).putstatic(HOST, "one", TWIN));
        report("its namesake as itself", CD_Object, c -> c.getstatic(HOST, "one", TWIN).getfield(TWIN, "field", CD_int).pop());
        report("a cast to itself as its namesake", CD_Object, c -> c.aload(0).checkcast(TWIN).putstatic(HOST, "one", TWIN));
        report("its array as an Object", CD_Object, c -> c.iconst_1().anewarray(TWIN).putstatic(HOST, "any", CD_Object));
        report("its array as its namesake's", CD_Object, c -> c.iconst_1().anewarray(TWIN).putstatic(HOST, "many", TWIN.arrayType()));
        report("an element of its array as itself", CD_Object, c ->
            c.iconst_1().anewarray(TWIN).dup().iconst_0().aload(0).aastore().iconst_0().aaload().getfield(TWIN, "field", CD_int).pop());

        Class<?> host = MethodHandles.lookup().defineHiddenClass(ClassFile.of().build(HOST, b -> b.with(InnerClassesAttribute.of(
            InnerClassInfo.of(TWIN, Optional.of(HOST), Optional.of("Twin"), ACC_STATIC)))), false).lookupClass();
        System.out.println("with its namesake's member: " + outcome(host::getDeclaredClasses));
        for (ClassDesc outer : List.of(HOST, ClassDesc.of("Missing"))) {
            Class<?> member = MethodHandles.lookup().defineHiddenClass(ClassFile.of().build(TWIN, b -> b.with(InnerClassesAttribute.of(
                InnerClassInfo.of(TWIN, Optional.of(outer), Optional.of("Twin"), ACC_PRIVATE | ACC_STATIC)))), false).lookupClass();
            System.out.println("as a member of " + outer.displayName() + ": " + Modifier.toString(member.getModifiers()) + ", "
                + outcome(member::getDeclaringClass) + ", " + outcome(member::getSimpleName) + ", " + outcome(member::getDeclaredClasses));
        }
    }

    static String outcome(Supplier<Object> question) {
        try {
            Object answer = question.get();
            return (answer instanceof Object[] array ? Arrays.toString(array) : String.valueOf(answer)).replaceAll("/0x\\p{XDigit}+", "");
        } catch (LinkageError e) {
            return e.getClass().getSimpleName();
        }
    }

    /** A null superclass stands for the namesake, which needs a second entry of the same name. */
    static void report(String name, ClassDesc superclass, Consumer<CodeBuilder> code) throws Exception {
        ClassDesc parent = superclass != null ? superclass : ClassDesc.of("HiddenNamesakes$Tw_n");
        for (int version : new int[] {JAVA_5_VERSION, latestMajorVersion()}) {
            byte[] built = ClassFile.of().build(TWIN, b -> b.withVersion(version, 0).withSuperclass(parent).withField("field", CD_int, 0)
                .withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC, c -> {
                    code.accept(c.aload(0).invokespecial(parent, INIT_NAME, MTD_void));
                    c.return_();
                }));
            byte[] bytes = new String(built, StandardCharsets.ISO_8859_1).replace("Tw_n", "Twin").getBytes(StandardCharsets.ISO_8859_1);
            String outcome = "runs";
            try {
                MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass().getConstructor().newInstance();
            } catch (LinkageError e) {
                outcome = e.getClass().getSimpleName();
            }
            System.out.println(name + ", version " + version + ": " + outcome);
        }
    }
}
