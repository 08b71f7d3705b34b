// Writes the messages that are hard to record. Usage: JavaProducer BROKERS TOPIC keyed|awkward SEED

import java.util.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.ByteArraySerializer;

public class JavaProducer {
    static final int PARTITIONS = 3;

    public static void main(String[] args) throws Exception {
        String topic = args[1];
        Random random = new Random(Long.parseLong(args[3]));
        try (var plain = producer(args[0], null)) {
            if (args[2].equals("keyed")) {
                for (int i = 0; i < 3000; i++) {
                    byte[] key = ("k" + random.nextInt(i % 3 == 0 ? 100000 : 20)).getBytes();
                    plain.send(new ProducerRecord<>(topic, key, ("v" + i).getBytes()));
                }
                return;
            }
            try (var kept = producer(args[0], topic + "kept"); var aborted = producer(args[0], topic + "aborted")) {
                for (int round = 0; round < 6; round++) {
                    kept.beginTransaction();
                    aborted.beginTransaction();
                    for (int i = 0; i < 500; i++) {
                        plain.send(awkward(topic, random, i));
                        kept.send(awkward(topic, random, i));
                        aborted.send(new ProducerRecord<>(topic, i % PARTITIONS, null, "aborted".getBytes()));
                    }
                    plain.flush();
                    aborted.flush();
                    kept.commitTransaction();
                    aborted.abortTransaction();
                }
            }
        }
    }

    static KafkaProducer<byte[], byte[]> producer(String brokers, String transaction) {
        var settings = new HashMap<String, Object>(Map.of("bootstrap.servers", brokers));
        if (transaction != null) {
            settings.put("transactional.id", transaction);
            settings.put("compression.type", "gzip");
        }
        var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
        if (transaction != null) {
            producer.initTransactions();
        }
        return producer;
    }

    static ProducerRecord<byte[], byte[]> awkward(String topic, Random random, int i) {
        long timestamp = System.currentTimeMillis() - random.nextInt(600_000);
        byte[] value = i % 200 == 7 ? bytes(random, 900_000) : anything(random);
        var record = new ProducerRecord<>(topic, random.nextInt(PARTITIONS), timestamp, anything(random), value);
        for (int headers = random.nextInt(4); headers > 0; headers--) {
            record.headers().add("h" + random.nextInt(2), anything(random));
        }
        return record;
    }

    static byte[] anything(Random random) {
        return switch (random.nextInt(4)) {
            case 0 -> null;
            case 1 -> new byte[0];
            case 2 -> ("text \"" + random.nextInt(50)).getBytes();
            default -> bytes(random, 1 + random.nextInt(40));
        };
    }

    static byte[] bytes(Random random, int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return bytes;
    }
}
