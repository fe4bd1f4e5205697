// A Kafka broker takes records from a producer and gives them to a consumer, all in one process.
// workload: kafka
// flags: -Xmx1g -Dorg.slf4j.simpleLogger.defaultLogLevel=error
// timeout: 300
// sources: ../Rounds.java
import module java.base;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;

public class Kafka {
    static final int PARTITIONS = 3, RECORDS = 100_000;
    static final String BROKER = """
        process.roles=broker,controller
        node.id=1
        controller.quorum.voters=1@127.0.0.1:9093
        controller.listener.names=CONTROLLER
        listeners=PLAINTEXT://127.0.0.1:9092,CONTROLLER://127.0.0.1:9093
        log.dirs=data
        log.cleaner.enable=false
        log.segment.bytes=16777216
        log.retention.bytes=67108864
        log.retention.check.interval.ms=1000
        log.initial.task.delay.ms=0
        log.segment.delete.delay.ms=0
        num.partitions=""" + PARTITIONS;

    static void startBroker() throws IOException {
        Files.writeString(Path.of("broker.properties"), BROKER);
        StorageTool.execute("format -t 7XkqzsGVQ0yBTTuhb4HdXw -c broker.properties".split(" "), System.err);
        Properties settings = new Properties();
        settings.load(new StringReader(BROKER));
        new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM).startup();
    }

    public static void main(String[] args) throws Throwable {
        startBroker();
        // One request at a time: a partition that is still being created can lose the first of several.
        Map<String, Object> settings = Map.of("bootstrap.servers", "127.0.0.1:9092",
            "max.in.flight.requests.per.connection", 1, "linger.ms", 0, "auto.offset.reset", "earliest");
        var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
        var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
        consumer.assign(IntStream.range(0, PARTITIONS).mapToObj(i -> new TopicPartition("orders", i)).toList());
        Rounds.repeat(10, round -> {
            for (int i = 0; i < RECORDS; i++) producer.send(new ProducerRecord<>("orders", "key" + i % 97, (i + round + " é ").repeat(1 + i % 10)));
            producer.flush();
            long sum = 0;
            for (int left = RECORDS; left > 0; ) {
                for (var record : consumer.poll(Duration.ofSeconds(1))) {
                    sum += record.value().hashCode();
                    left--;
                }
            }
            return sum;
        });
        Runtime.getRuntime().halt(0);
    }
}
