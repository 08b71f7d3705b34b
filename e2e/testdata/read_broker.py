"""Print what AMQP queues or Pulsar topics hold, as read by those projects' own Python clients.

Usage: read_broker.py URL USER PASSWORD TOPIC=COUNT...
"""

import json
import sys


def read_amqp(url, user, password, topic):
    from proton import Timeout
    from proton.utils import BlockingConnection

    connection = BlockingConnection(
        url,
        user=user,
        password=password,
        allowed_mechs="PLAIN",
        allow_insecure_mechs=True,
    )
    receiver = connection.create_receiver(topic, credit=500)

    def receive(seconds):
        try:
            message = receiver.receive(timeout=seconds)
        except Timeout:
            connection.close()
            return None
        receiver.accept()
        return 0, message.subject, bytes(message.body)

    return receive


def read_pulsar(url, user, password, topic):
    import pulsar

    client = pulsar.Client(
        url,
        authentication=pulsar.AuthenticationBasic(user, password),
        logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Error),
    )
    consumer = client.subscribe(
        topic, "witness", initial_position=pulsar.InitialPosition.Earliest
    )

    def receive(seconds):
        try:
            message = consumer.receive(int(seconds * 1000))
        except pulsar.Timeout:
            client.close()
            return None
        return message.message_id().partition(), message.partition_key(), message.data()

    return receive


def main():
    url, user, password, *topics = sys.argv[1:]
    for entry in topics:
        topic, count = entry.split("=")
        receive = (read_amqp if url.startswith("amqp") else read_pulsar)(
            url, user, password, topic
        )
        seen = 0
        # After the last one expected, it waits a little for one too many.
        while message := receive(30 if seen < int(count) else 0.3):
            partition, key, value = message
            print(
                json.dumps(
                    {
                        "topic": topic,
                        "partition": partition,
                        "key": key,
                        "hex": value.hex(),
                    }
                )
            )
            seen += 1


main()
