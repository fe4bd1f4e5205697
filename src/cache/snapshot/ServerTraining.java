// The part of the training run that does a little of what servers and their frameworks do as they
// start. It opens no connection, since a build may have no network.
import java.beans.Introspector;
import java.io.*;
import java.lang.annotation.*;
import java.lang.invoke.*;
import java.lang.management.*;
import java.lang.reflect.*;
import java.net.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.security.*;
import java.time.*;
import java.util.*;
import java.util.logging.*;
import javax.management.*;
import javax.xml.parsers.*;
import org.xml.sax.InputSource;
import org.xml.sax.ext.DefaultHandler2;

public class ServerTraining {
    @Documented
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE)
    @interface Component {
        String value() default "";
    }

    @Component("bean")
    public static class Bean {
        public List<? extends Number> values;

        public <T> Bean(List<T> ignored) {}

        public int getSize() { return 0; }
    }

    static Object sink;

    static void run() throws Throwable {
        frameworks();
        logging();
        management();
        xml();
        library();
        loadWithNests();
    }

    static void frameworks() throws Throwable {
        sink = List.of(Bean.class.getAnnotation(Component.class).value(), Bean.class.getField("values").getGenericType(),
            Bean.class.getConstructor(List.class).getGenericParameterTypes(), Introspector.getBeanInfo(Bean.class).getPropertyDescriptors(),
            Bean.class.getPackage(), new InheritableThreadLocal<>(), new ClassValue<String>() {
                protected String computeValue(Class<?> type) { return ""; }
            }.get(Bean.class));
    }

    static void logging() {
        Logger logger = Logger.getLogger("training");
        logger.setUseParentHandlers(false);
        logger.addHandler(new StreamHandler(OutputStream.nullOutputStream(), new SimpleFormatter()));
        logger.log(Level.INFO, "{0}", 1);
        System.getLogger("training").log(System.Logger.Level.DEBUG, "");
    }

    // The platform's own server would start Flight Recorder's classes, which the VM edits as they load.
    static void management() throws JMException {
        MBeanServer server = MBeanServerFactory.newMBeanServer();
        List<PlatformManagedObject> beans = new ArrayList<>(List.of(ManagementFactory.getRuntimeMXBean(),
            ManagementFactory.getThreadMXBean(), ManagementFactory.getMemoryMXBean(), ManagementFactory.getClassLoadingMXBean(),
            ManagementFactory.getOperatingSystemMXBean()));
        beans.addAll(ManagementFactory.getMemoryPoolMXBeans());
        beans.addAll(ManagementFactory.getGarbageCollectorMXBeans());
        beans.addAll(ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class));
        for (PlatformManagedObject bean : beans) server.registerMBean(bean, bean.getObjectName());
        for (ObjectName name : server.queryNames(new ObjectName("java.lang:*"), null)) server.unregisterMBean(name);
    }

    // A factory that reflection made would read its properties below a method handle, and then a
    // program that sets one of them could not use the snapshot.
    static void xml() throws Exception {
        String text = "<?xml version='1.0'?><!DOCTYPE a [<!ELEMENT a (b*)><!ATTLIST a c CDATA 'd'>]><a><!-- e --><b>f</b></a>";
        SAXParserFactory.newDefaultInstance().newSAXParser().parse(new ByteArrayInputStream(text.getBytes()), new DefaultHandler2());
        sink = DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().parse(new InputSource(new StringReader(text)))
            .getDocumentElement().getChildNodes().item(1).getTextContent();
    }

    static void library() throws IOException {
        Selector.open().close();
        sink = List.of(Security.getAlgorithms("SecureRandom"), System.getenv(), ZoneId.of("Europe/Paris").getRules(),
            URLDecoder.decode("a+b", "UTF-8"), new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            Files.exists(FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base")));
        try {
            sink = ResourceBundle.getBundle("missing");
        } catch (MissingResourceException e) {
            sink = new PropertyResourceBundle(new ByteArrayInputStream(new byte[0]));
        }
    }

    static void loadWithNests() throws ClassNotFoundException {
        for (String name : List.of("java.net.InetAddress", "java.net.ServerSocket", "java.net.Socket", "java.net.SocksSocketImpl",
                "java.net.StandardSocketOptions", "java.net.NetworkInterface", "java.net.Proxy", "jdk.net.ExtendedSocketOptions",
                "sun.net.spi.DefaultProxySelector", "sun.net.www.http.HttpClient", "sun.net.www.http.KeepAliveCache",
                "sun.net.www.MessageHeader", "sun.net.www.protocol.http.HttpURLConnection", "sun.nio.ch.Net",
                "sun.nio.ch.NioSocketImpl", "sun.nio.ch.SelectionKeyImpl", "sun.nio.ch.SocketAdaptor",
                "sun.nio.ch.SocketOptionRegistry", "javax.xml.parsers.FactoryFinder", "java.lang.Shutdown", "java.lang.ProcessBuilder")) {
            sink = Class.forName(name, false, null).getNestMembers();
        }
    }
}
