"""Decodes a topic with Python's own libraries, and prints each value as JSON.

usage: decode.py FORMAT [SCHEMA_FILE SCHEMA_ID] < values, one a line, in hex
"""

import importlib
import io
import json
import math
import os
import sys

form = sys.argv[1]


def unframed(value):
    assert value[0] == 0, "no Confluent header"
    assert int.from_bytes(value[1:5], "big") == int(sys.argv[3]), "another schema id"
    return value[5:]


def stamp(time):
    return time.strftime("%Y-%m-%dT%H:%M:%S.%f")[:-3] + "Z"


if form == "avro":
    import fastavro

    with open(sys.argv[2], encoding="utf-8") as file:
        schema = fastavro.parse_schema(json.load(file))

    def decode(value):
        stream = io.BytesIO(unframed(value))
        record = fastavro.schemaless_reader(stream, schema)
        assert stream.read() == b"", "bytes are left over"
        return record | {"time": stamp(record["time"])}

elif form == "protobuf":
    import grpc_tools
    from grpc_tools import protoc

    folder, name = os.path.split(sys.argv[2])
    known = os.path.join(os.path.dirname(grpc_tools.__file__), "_proto")
    status = protoc.main(["", "-I", folder, "-I", known, "--python_out", folder, name])
    assert status == 0, "protoc refuses the schema"
    sys.path.append(folder)
    module = importlib.import_module(name.removesuffix(".proto") + "_pb2")
    first = getattr(module, next(iter(module.DESCRIPTOR.message_types_by_name)))

    def decode(value):
        body = unframed(value)
        assert body[0] == 0, "not the schema's first message"
        message = first.FromString(body[1:])
        assert message.ByteSize() == len(body[1:]), "not as short as protobuf writes it"
        if hasattr(message, "pad"):
            message.ClearField("pad")  # It comes last, whatever its number.
        assert body[1:].startswith(message.SerializeToString()), "in another order"
        record = {f.name: getattr(message, f.name) for f in message.DESCRIPTOR.fields}
        for name in record.keys() & {
            "counts",
            "gusts",
            "occupancy_pct",
            "heavy_counts",
        }:
            record[name] = list(record[name])
        if "loop_id" in record and "speed_kmh" in record:
            record["speed_kmh"] = [
                None if math.isnan(x) else x for x in record["speed_kmh"]
            ]
        return record | {"time": stamp(record["time"].ToDatetime())}

else:
    decode = json.loads

for line in sys.stdin:
    record = decode(bytes.fromhex(line))
    record.pop("pad", None)
    print(json.dumps(record))
