// SIGQUIT prints each thread's state, frames and locks, and the program goes on.
import module java.base;

public class ThreadDump {
    static final class Held {}
    static final class Awaited {}

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            child();
            return;
        }
        Process child = new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-cp", System.getProperty("java.class.path"),
            "ThreadDump", "child").start();
        BufferedReader output = child.inputReader();
        System.out.println(output.readLine());
        new ProcessBuilder("sh", "-c", "kill -QUIT " + child.pid()).start().waitFor();
        for (String name : List.of("\"waiter\"", "\"blocked\"")) {
            while (!output.readLine().startsWith(name)) {}
            System.out.println(name);
            for (String line = output.readLine(); !line.isEmpty(); line = output.readLine()) {
                System.out.println(line.replaceAll("<0x\\p{XDigit}+>", "<address>"));
            }
        }
        child.getOutputStream().close();
        output.transferTo(Writer.nullWriter());
        System.out.println("status " + child.waitFor());
    }

    static void child() throws Exception {
        Held held = new Held();
        class Waiter extends Thread {
            @Override public void run() {
                synchronized (held) {
                    while (true) LockSupport.park(new Awaited());
                }
            }
        }
        class Blocked extends Thread {
            @Override public void run() { synchronized (held) {} }
        }
        start(new Waiter(), "waiter", Thread.State.WAITING);
        start(new Blocked(), "blocked", Thread.State.BLOCKED);
        System.out.println("ready");
        System.in.read();
    }

    static void start(Thread thread, String name, Thread.State state) {
        thread.setName(name);
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != state) Thread.yield();
    }
}
