import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.*;

/** Writes a topic with each kind of compression, and reads them all back in a consumer group. */
public class RoundTrip {
    static final List<String> CODECS = List.of("none", "gzip", "snappy", "lz4", "zstd");
    static final int RECORDS = 40_000;

    static Map<String, Object> settings(Map<String, Object> more) {
        Map<String, Object> all = new HashMap<>(more);
        all.put("bootstrap.servers", "127.0.0.1:9092");
        all.put("default.api.timeout.ms", 300_000);
        return all;
    }

    public static void main(String[] args) throws Exception {
        try (Admin admin = Admin.create(settings(Map.of()))) {
            admin.createTopics(CODECS.stream().map(codec -> new NewTopic(codec, 3, (short) 1)).toList()).all().get();
        }
        for (String codec : CODECS) {
            // One request at a time: a partition that is still being created can lose the first of several.
            Map<String, Object> writer = settings(Map.of("compression.type", codec, "max.in.flight.requests.per.connection", 1));
            try (var producer = new KafkaProducer<>(writer, new StringSerializer(), new StringSerializer())) {
                for (int i = 0; i < RECORDS; i++) producer.send(new ProducerRecord<>(codec, "key" + i % 97, (i + " é ").repeat(1 + i % 30)));
            }
        }
        Map<String, Integer> hashes = new TreeMap<>();
        Map<String, Object> group = settings(Map.of("group.id", "readers", "auto.offset.reset", "earliest"));
        try (var consumer = new KafkaConsumer<>(group, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(CODECS);
            for (int left = RECORDS * CODECS.size(); left > 0; ) {
                for (var record : consumer.poll(Duration.ofSeconds(1))) {
                    hashes.merge(record.topic() + " " + record.partition(), record.value().hashCode(), (sum, hash) -> sum * 31 + hash);
                    left--;
                }
            }
        }
        hashes.forEach((partition, hash) -> System.out.println(partition + "\t" + hash));
    }
}
