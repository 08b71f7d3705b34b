"""Share a Pulsar topic among three Key_Shared consumers of Pulsar's own Python client.

Usage: key_shared.py URL USER PASSWORD TOPIC COUNT

It says "ready" on standard error, waits for COUNT messages, and prints each key's consumers.
"""

import json
import sys
import time

import pulsar


def main() -> None:
    url, user, password, topic, count = sys.argv[1:]
    client = pulsar.Client(
        url,
        authentication=pulsar.AuthenticationBasic(user, password),
        logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Error),
    )
    consumers = [
        client.subscribe(topic, "shared", consumer_type=pulsar.ConsumerType.KeyShared)
        for _ in range(3)
    ]
    print("ready", file=sys.stderr, flush=True)
    seen: dict[str, set[int]] = {}
    left, deadline = int(count), time.monotonic() + 120
    while left > 0:
        if time.monotonic() > deadline:
            sys.exit(f"{left} messages did not come")
        for index, consumer in enumerate(consumers):
            for message in consumer.batch_receive():
                seen.setdefault(message.partition_key(), set()).add(index)
                consumer.acknowledge(message)
                left -= 1
    client.close()
    print(json.dumps({key: sorted(indexes) for key, indexes in seen.items()}))


main()
