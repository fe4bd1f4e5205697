// Errors of selection, nests, loader constraints and repeated resolution have the words that people search for.
import module java.base;
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

public class LinkageMessages {
    public static class Concrete { public void run() {} }
    public abstract static class Reabstracted extends Concrete { public abstract void run(); }
    public abstract static class Abstract { public abstract void run(); }
    public interface Plain { void run(); }
    public interface WithDefault { default void other() {} }
    public interface Default { default void run() {} }
    public interface Undefaulted extends Default { void run(); }
    public abstract static class Partial implements Plain {}
    public abstract static class AbstractWithDefault implements Plain, WithDefault { public abstract void run(); }
    public static class Value {}
    public interface Maker { default Value make() { return null; } }
    public static class InheritsMaker implements Maker {}

    static final ClassDesc SUBJECT = ClassDesc.of("Subject");

    public static void main(String[] args) throws Throwable {
        select(Abstract.class, Abstract.class);
        select(Concrete.class, Reabstracted.class);
        select(Reabstracted.class, Reabstracted.class);
        select(Plain.class, Object.class, Plain.class);
        select(Plain.class, Partial.class);
        select(Partial.class, Partial.class);
        select(Plain.class, Abstract.class, Plain.class);
        select(Plain.class, Object.class, Plain.class, WithDefault.class);
        select(Plain.class, Partial.class, WithDefault.class);
        select(Plain.class, AbstractWithDefault.class);
        select(Abstract.class, Abstract.class, WithDefault.class);
        select(Default.class, Object.class, Undefaulted.class);

        for (ClassDesc host : List.of(ClassDesc.of("Missing"), SUBJECT, SUBJECT.arrayType(), CD_String)) {
            Loader loader = new Loader();
            loader.define("Member", b -> b.with(NestHostAttribute.of(host)).withField("secret", CD_int, ACC_PRIVATE | ACC_STATIC));
            report("nest of " + host.displayName(), loader, c -> c.getstatic(ClassDesc.of("Member"), "secret", CD_int).pop());
        }

        report("a constant whose error has no message", new Loader(), c -> c.ldc(DynamicConstantDesc.ofNamed(BSM_INVOKE, "answer", CD_Object,
            MethodHandleDesc.ofMethod(DirectMethodHandleDesc.Kind.STATIC, desc(LinkageMessages.class), "fail", MethodTypeDesc.of(CD_Object)))).pop());
        report("a call site whose error has no message", new Loader(), c -> c.invokedynamic(DynamicCallSiteDesc.of(
            ofCallsiteBootstrap(desc(LinkageMessages.class), "failToLink", CD_CallSite), "site", MTD_void)));
        report("a class whose error has no message", new Loader(), c -> c.ldc(ClassDesc.of("some.Silent")).pop());

        Loader loader = new Loader();
        loader.define(Value.class.getName(), b -> {});
        new Value();
        loader.define("Factory", b -> b.withSuperclass(desc(InheritsMaker.class))
            .withMethodBody("make", MethodTypeDesc.of(desc(Value.class)), ACC_PUBLIC, c -> c.aconst_null().areturn()));
        report("overriding an inherited default with another Value", loader, c -> c.new_(ClassDesc.of("Factory")).pop());
    }

    public static Object fail() { throw new LinkageError(); }

    public static CallSite failToLink(MethodHandles.Lookup lookup, String name, MethodType type) { throw new LinkageError(); }

    static ClassDesc desc(Class<?> type) { return type.describeConstable().orElseThrow(); }

    /** Calls `named.run` on a class that has these supertypes and no such method. */
    static void select(Class<?> named, Class<?> superclass, Class<?>... interfaces) {
        Loader loader = new Loader();
        ClassDesc receiver = ClassDesc.of("Receiver");
        loader.define("Receiver", b -> b.withSuperclass(desc(superclass)).withInterfaceSymbols(Stream.of(interfaces).map(LinkageMessages::desc).toList())
            .withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC, c -> c.aload(0).invokespecial(desc(superclass), INIT_NAME, MTD_void).return_()));
        report(named.getSimpleName() + ".run under " + superclass.getSimpleName() + Stream.of(interfaces).map(Class::getSimpleName).toList(), loader, c ->
            c.new_(receiver).dup().invokespecial(receiver, INIT_NAME, MTD_void)
                .invoke(named.isInterface() ? Opcode.INVOKEINTERFACE : Opcode.INVOKEVIRTUAL, desc(named), "run", MTD_void, named.isInterface()));
    }

    /** Runs the code twice, as a failed resolution is remembered. */
    static void report(String name, Loader loader, Consumer<CodeBuilder> code) {
        Class<?> subject = loader.define("Subject", b -> b.withMethodBody("m", MTD_void, ACC_PUBLIC | ACC_STATIC, code.andThen(CodeBuilder::return_)));
        Set<String> outcomes = new LinkedHashSet<>();
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                subject.getMethod("m").invoke(null);
                outcomes.add("runs");
            } catch (ReflectiveOperationException e) {
                outcomes.add(e.getCause().toString().replaceAll(" @\\p{XDigit}+", ""));
            }
        }
        System.out.println(name + ": " + outcomes);
    }

    static class Loader extends ClassLoader {
        Loader() { super("test", getSystemClassLoader()); }

        Class<?> define(String name, Consumer<ClassBuilder> shape) {
            byte[] bytes = ClassFile.of().build(ClassDesc.of(name), shape);
            return defineClass(name, bytes, 0, bytes.length);
        }

        @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.equals("some.Silent")) throw new LinkageError();
            throw new ClassNotFoundException(name);
        }
    }
}
