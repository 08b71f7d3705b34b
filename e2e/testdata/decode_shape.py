"""Decodes shaped values with Python's own libraries, and prints each as JSON.

usage: decode_shape.py FORMAT SCHEMA_FILE < the lines of a replay with a schema registry
"""

import base64
import datetime
import importlib
import io
import json
import math
import os
import sys

form, schema_file = sys.argv[1:]


def plain(value):
    """Turns a decoded value into what the format json has for it."""
    if isinstance(value, datetime.datetime):
        return value.strftime("%Y-%m-%dT%H:%M:%S.%f")[:-3] + "Z"
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    if hasattr(value, "ToDatetime"):
        return plain(value.ToDatetime())
    if hasattr(value, "DESCRIPTOR"):
        return {
            f.name: None
            if f.has_presence and not value.HasField(f.name)
            else plain(getattr(value, f.name))
            for f in value.DESCRIPTOR.fields
        }
    if hasattr(value, "append"):
        return [plain(item) for item in value]
    return value


if form == "avro":
    import fastavro

    with open(schema_file, encoding="utf-8") as file:
        schema = fastavro.parse_schema(json.load(file))

    def decode(value):
        stream = io.BytesIO(base64.b64decode(value)[5:])
        record = fastavro.schemaless_reader(stream, schema)
        assert stream.read() == b"", "bytes are left over"
        return record

elif form == "protobuf":
    import grpc_tools
    from grpc_tools import protoc

    folder, name = os.path.split(schema_file)
    known = os.path.join(os.path.dirname(grpc_tools.__file__), "_proto")
    status = protoc.main(["", "-I", folder, "-I", known, "--python_out", folder, name])
    assert status == 0, "protoc refuses the schema"
    sys.path.append(folder)
    module = importlib.import_module(name.removesuffix(".proto") + "_pb2")
    first = getattr(module, next(iter(module.DESCRIPTOR.message_types_by_name)))

    def decode(value):
        body = base64.b64decode(value)[6:]
        message = first.FromString(body)
        assert message.ByteSize() == len(body), "not as short as protobuf writes it"
        return message

else:

    def decode(value):
        return value


for line in sys.stdin:
    record = plain(decode(json.loads(line)["value"]))
    record.pop("pad", None)
    print(json.dumps(record))
