"""Print the samples of some DDS topics, as read by Cyclone's Python binding with a type of its own.

Usage: read_dds.py DOMAIN TOPIC=COUNT...
"""

import json
import os
import sys
import time
from dataclasses import dataclass

from cyclonedds.core import Policy, Qos
from cyclonedds.domain import DomainParticipant
from cyclonedds.idl import IdlStruct, annotations, types
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

os.environ["CYCLONEDDS_URI"] = """
<General>
  <Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces>
  <AllowMulticast>false</AllowMulticast>
</General>
<Discovery>
  <ParticipantIndex>auto</ParticipantIndex>
  <Peers><Peer address="127.0.0.1"/></Peers>
</Discovery>""".strip()


@dataclass
@annotations.final
@annotations.nested
class Header(IdlStruct, typename="tracekit::Header"):
    name: str
    value: types.sequence[types.byte]


@dataclass
@annotations.final
class Message(IdlStruct, typename="tracekit::Message"):
    key: str
    annotations.key("key")
    value: types.sequence[types.byte]
    headers: types.sequence[Header]


def main():
    domain, *entries = sys.argv[1:]
    participant = DomainParticipant(int(domain))
    qos = Qos(Policy.Reliability.Reliable(10**9), Policy.History.KeepAll)
    counts = dict(entry.split("=") for entry in entries)
    readers = {
        topic: DataReader(participant, Topic(participant, topic, Message), qos)
        for topic in counts
    }
    print("ready", file=sys.stderr, flush=True)
    missing = sum(int(count) for count in counts.values())
    latest = time.monotonic()
    # After the last one expected, it waits a little for one too many.
    while time.monotonic() - latest < (60 if missing > 0 else 1):
        time.sleep(0.01)
        for topic, reader in readers.items():
            for sample in reader.take(1000):
                if not isinstance(sample, Message):
                    continue
                line = {
                    "topic": topic,
                    "key": sample.key,
                    "hex": bytes(sample.value).hex(),
                    "headers": {h.name: bytes(h.value).hex() for h in sample.headers},
                }
                print(json.dumps(line))
                missing -= 1
                latest = time.monotonic()


main()
