import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;

import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.*;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.quota.*;
import org.apache.kafka.common.serialization.*;

/**
 * Makes the calls that a stream engine's source and sink make, with Kafka's own clients, and prints one line for each.
 * The lines hold nothing that differs between two sound brokers. The arguments are a broker and a prefix for all names.
 */
public class JavaClients {
    static final long EPOCH = System.currentTimeMillis() - 60_000;
    static String broker, prefix, topic;
    static TopicPartition first, second;
    static Admin admin;

    public static void main(String[] args) {
        broker = args[0];
        prefix = args[1];
        topic = prefix + "topic";
        first = new TopicPartition(topic, 0);
        second = new TopicPartition(topic, 1);
        admin = Admin.create(settings());
        topics();
        offsets();
        transactions();
        groups("classic");
        groups("consumer");
        step("add a partition", () -> admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(3))).all().get());
        step("delete the topic", () -> admin.deleteTopics(List.of(topic)).all().get());
        admin.close();
    }

    static void topics() {
        var wanted = List.of(new NewTopic(topic, 2, (short) 1));
        step("create", () -> admin.createTopics(wanted).numPartitions(topic).get());
        step("create with a setting", () -> {
            var other = new NewTopic(prefix + "other", 1, (short) 1).configs(Map.of("retention.ms", "3600000"));
            var entry = admin.createTopics(List.of(other)).config(other.name()).get().get("retention.ms");
            return entry.value() + " " + entry.source();
        });
        step("create again", () -> admin.createTopics(wanted).all().get());
        step("produce", () -> {
            try (var producer = producer("enable.idempotence", "true", "compression.type", "zstd")) {
                for (int i = 0; i < 6; i++) {
                    producer.send(new ProducerRecord<>(topic, i % 2, EPOCH + 1000 * i, "key", "m" + i));
                }
                return producer.partitionsFor(topic).size();
            }
        });
        step("list", () -> admin.listTopics().names().get().contains(topic));
        step("describe", () -> partitions(describe(topic)));
        step("describe by id", () -> {
            var id = describe(topic).topicId();
            var described = admin.describeTopics(TopicCollection.ofTopicIds(List.of(id))).allTopicIds().get();
            return partitions(described.get(id));
        });
        step("describe a missing topic", () -> describe(prefix + "missing"));
        step("it stays missing", () -> !admin.listTopics().names().get().contains(prefix + "missing"));
        step("brokers", () -> admin.describeCluster().nodes().get().size());
        step("quotas", () -> {
            var nobody = ClientQuotaFilter.contains(List.of(ClientQuotaFilterComponent.ofEntity("client-id", prefix)));
            return admin.describeClientQuotas(nobody).entities().get();
        });
        step("configuration", () -> {
            var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
            return admin.describeConfigs(List.of(resource)).all().get().get(resource).get("cleanup.policy").value();
        });
    }

    static void offsets() {
        step("earliest", () -> offset(OffsetSpec.earliest()));
        step("latest", () -> offset(OffsetSpec.latest()));
        step("newest", () -> offset(OffsetSpec.maxTimestamp()));
        step("at a time", () -> offset(OffsetSpec.forTimestamp(EPOCH + 1)));
        step("after the last time", () -> offset(OffsetSpec.forTimestamp(EPOCH + 9000)));
        step("read", () -> read("read_committed"));
    }

    static void transactions() {
        String id = prefix + "sink";
        var old = producer("transactional.id", id);
        step("commit", () -> {
            old.initTransactions();
            begin(old, "committed");
            old.sendOffsetsToTransaction(Map.of(first, new OffsetAndMetadata(2)), groupMetadata(prefix + "job"));
            old.commitTransaction();
            return committed(prefix + "job");
        });
        step("abort", () -> {
            begin(old, "aborted");
            old.abortTransaction();
            return null;
        });
        step("leave open", () -> begin(old, "open"));
        step("stable offset", () -> offset(OffsetSpec.latest()));
        step("read past an open transaction", () -> read("read_uncommitted"));
        step("open transactions", () -> {
            var ongoing = new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
            return admin.listTransactions(ongoing).all().get().stream().filter(t -> t.transactionalId().equals(id)).count();
        });
        step("describe the transaction", () -> {
            var description = admin.describeTransactions(List.of(id)).description(id).get();
            return description.state() + " " + description.topicPartitions().equals(Set.of(first));
        });
        step("producers", () -> admin.describeProducers(List.of(first)).partitionResult(first).get().activeProducers()
                .stream().flatMapToLong(p -> p.currentTransactionStartOffset().stream()).boxed().toList());
        step("take over", () -> {
            try (var next = producer("transactional.id", id)) {
                next.initTransactions();
                long offset = begin(next, "next");
                next.commitTransaction();
                return offset;
            }
        });
        step("commit when fenced", () -> {
            try (old) {
                old.commitTransaction();
                return "accepted";
            } catch (KafkaException refused) {
                return "refused";
            }
        });
        step("read what is committed", () -> read("read_committed"));
    }

    static void groups(String protocol) {
        String group = prefix + protocol;
        try (var consumer = consumer("group.id", group, "group.protocol", protocol)) {
            step(protocol + " group reads", () -> {
                consumer.subscribe(List.of(topic));
                var values = drain(consumer);
                consumer.commitSync(Map.of(first, new OffsetAndMetadata(3)));
                return values;
            });
            step(protocol + " group's members", () -> admin.describeConsumerGroups(List.of(group)).all().get().get(group)
                    .members().stream().map(member -> member.assignment().topicPartitions().size()).toList());
        }
        step(protocol + " group's offset", () -> committed(group));
        step(protocol + " group is listed", () -> admin.listGroups().all().get().stream().anyMatch(g -> g.groupId().equals(group)));
        step(protocol + " group takes a commit from outside", () -> {
            try (var outsider = consumer("group.id", group)) {
                outsider.assign(List.of(first));
                outsider.commitSync(Map.of(first, new OffsetAndMetadata(1)));
                return committed(group);
            }
        });
        step(protocol + " group is deleted", () -> admin.deleteConsumerGroups(List.of(group)).all().get());
    }

    static void step(String name, Callable<Object> call) {
        Object result;
        try {
            result = Objects.requireNonNullElse(call.call(), "done");
        } catch (Exception failure) {
            failure.printStackTrace();
            result = (failure instanceof ExecutionException ? failure.getCause() : failure).getClass().getSimpleName();
        }
        System.out.println(name + ": " + result);
    }

    static Map<String, Object> settings(String... pairs) {
        var settings = new HashMap<String, Object>(Map.of("bootstrap.servers", broker));
        for (int i = 0; i < pairs.length; i += 2) {
            settings.put(pairs[i], pairs[i + 1]);
        }
        return settings;
    }

    static Producer<String, String> producer(String... pairs) {
        return new KafkaProducer<>(settings(pairs), new StringSerializer(), new StringSerializer());
    }

    static Consumer<String, String> consumer(String... pairs) {
        var settings = settings("auto.offset.reset", "earliest", "enable.auto.commit", "false",
                "isolation.level", "read_committed", "fetch.max.wait.ms", "20");
        settings.putAll(settings(pairs));
        return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    }

    static ConsumerGroupMetadata groupMetadata(String group) {
        try (var consumer = consumer("group.id", group)) {
            return consumer.groupMetadata();
        }
    }

    static TopicDescription describe(String name) throws Exception {
        return admin.describeTopics(List.of(name)).allTopicNames().get().get(name);
    }

    static List<String> partitions(TopicDescription description) {
        return description.partitions().stream()
                .map(p -> p.partition() + " has " + p.isr().size() + " in sync, leader " + p.replicas().indexOf(p.leader()))
                .toList();
    }

    static long offset(OffsetSpec spec) throws Exception {
        return admin.listOffsets(Map.of(first, spec), new ListOffsetsOptions(READ_COMMITTED)).all().get().get(first).offset();
    }

    static long committed(String group) throws Exception {
        // A consumer waits for a transaction's markers, where the admin client leaves the partition out.
        try (var consumer = consumer("group.id", group)) {
            consumer.committed(Set.of(first));
        }
        return admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get().get(first).offset();
    }

    static long begin(Producer<String, String> producer, String value) throws Exception {
        producer.beginTransaction();
        return producer.send(new ProducerRecord<>(topic, 0, "key", value)).get().offset();
    }

    static List<String> read(String isolation) throws Exception {
        try (var consumer = consumer("isolation.level", isolation)) {
            consumer.assign(List.of(first, second));
            return drain(consumer);
        }
    }

    /** Reads up to the end of each partition, which an unfinished transaction may hold back for a moment. */
    static List<String> drain(Consumer<String, String> consumer) throws Exception {
        var values = new ArrayList<String>();
        var ends = admin.listOffsets(Map.of(first, OffsetSpec.latest(), second, OffsetSpec.latest())).all().get();
        while (consumer.assignment().size() < 2
                || ends.keySet().stream().anyMatch(p -> consumer.position(p) < ends.get(p).offset())) {
            consumer.poll(Duration.ofMillis(50)).forEach(record -> values.add(record.value()));
        }
        Collections.sort(values);
        return values;
    }
}
