// The most specific -ea or -da decides, and a loader that changes its own settings starts from them.
// flags: -ea:java... -da:java.util... -ea:java.util.concurrent... -da:java.util.concurrent.Future -ea:... -da:Assertions$Off
import module java.base;

public class Assertions {
    static class On {}
    static class Off {}

    public static void main(String[] args) {
        List<Class<?>> types = List.of(String.class, List.class, Callable.class, Future.class, javax.net.SocketFactory.class, On.class, Off.class);
        System.out.println(types.stream().map(Class::desiredAssertionStatus).toList());
        Assertions.class.getClassLoader().setClassAssertionStatus("Other", true);
        System.out.println(types.stream().map(Class::desiredAssertionStatus).toList());
    }
}
