"""Send awkward messages to an AMQP queue or a Pulsar topic, or print all of each that one holds.

Usage: carry.py URL USER PASSWORD send TOPIC FIRST COUNT
       carry.py URL USER PASSWORD read TOPIC COUNT
"""

import sys


def content(i):
    key = None if i % 5 == 0 else f"key/é {i % 7}"
    value = bytes([i % 256, 0, 255]) * (300_000 if i % 400 == 7 else i % 4)
    headers = {"number": str(i), "empty": ""} if i % 2 else {}
    return key, value, headers


class AMQP:
    def __init__(self, url, user, password):
        from proton.utils import BlockingConnection

        self.connection = BlockingConnection(
            url,
            user=user,
            password=password,
            allowed_mechs="PLAIN",
            allow_insecure_mechs=True,
        )

    def send(self, topic, numbers):
        from proton import Message, symbol
        from proton.reactor import LinkOption

        class Queue(LinkOption):
            """Without this, Artemis makes a new address a topic, which keeps nothing."""

            def apply(self, link):
                link.target.capabilities.put_object(symbol("queue"))

        sender = self.connection.create_sender(topic, options=Queue())
        for i in numbers:
            key, value, headers = content(i)
            message = Message(body=value, inferred=True, subject=key)
            message.properties = headers | {"binary": b"\xff\x00"}
            message.creation_time = 1_700_000_000 + i * 37 % 100
            sender.send(message)

    def read(self, topic, count):
        receiver = self.connection.create_receiver(topic, credit=100)
        for _ in range(count):
            m = receiver.receive(timeout=30)
            receiver.accept()
            headers = {
                name: value if isinstance(value, str) else bytes(value)
                for name, value in m.properties.items()
            }
            yield m.subject, bytes(m.body or b""), headers, m.creation_time

    def close(self):
        self.connection.close()


class Pulsar:
    def __init__(self, url, user, password):
        import pulsar

        self.client = pulsar.Client(
            url,
            authentication=pulsar.AuthenticationBasic(user, password),
            logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Error),
        )

    def send(self, topic, numbers):
        producer = self.client.create_producer(
            topic,
            batching_enabled=True,
            batching_max_messages=30,
            block_if_queue_full=True,
        )
        for i in numbers:
            key, value, headers = content(i)
            producer.send_async(
                value, lambda *_: None, partition_key=key, properties=headers
            )
        producer.flush()

    def read(self, topic, count):
        import pulsar

        reader = self.client.create_reader(topic, pulsar.MessageId.earliest)
        for _ in range(count):
            m = reader.read_next(30_000)
            yield m.partition_key(), m.data(), m.properties()
        assert not reader.has_message_available()

    def close(self):
        self.client.close()


def main():
    import hashlib

    url, user, password, action, topic, *numbers = sys.argv[1:]
    broker = (AMQP if url.startswith("amqp") else Pulsar)(url, user, password)
    if action == "send":
        first, count = map(int, numbers)
        broker.send(topic, range(first, first + count))
    else:
        for key, value, headers, *rest in broker.read(topic, int(numbers[0])):
            digest = hashlib.sha256(value).hexdigest()
            print(repr(key), len(value), digest, sorted(headers.items()), *rest)
    broker.close()


main()
