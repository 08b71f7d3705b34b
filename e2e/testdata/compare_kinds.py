"""Decodes a replay with Python's own libraries, and compares it with the Parquet files.

usage: compare_kinds.py FORMAT TABLE_FOLDER SCHEMA_FILE < the replay's lines
It prints how many values it has compared.
"""

import base64
import importlib
import io
import json
import math
import os
import sys
from datetime import UTC, datetime

import pyarrow.parquet as pq

form, folder, schema_file = sys.argv[1:]
table = pq.read_table(folder)


def from_json(value):
    assert list(value) == table.column_names, "other names"
    return list(value.values())


def in_json(name, stored):
    if isinstance(stored, list):
        return [in_json(name, item) for item in stored]
    if isinstance(stored, bytes):
        return base64.b64encode(stored).decode()
    if isinstance(stored, datetime):
        return stored.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    if isinstance(stored, float) and not math.isfinite(stored):
        return None
    if isinstance(stored, str) and name.startswith("json_"):
        return json.loads(stored)
    return stored


def from_avro(value):
    stream = io.BytesIO(base64.b64decode(value))
    record = fastavro.schemaless_reader(stream, schema)
    assert stream.read() == b"", "bytes are left over"
    return list(record.values())


def from_protobuf(value):
    body = base64.b64decode(value)
    message = module.kinds.FromString(body)
    assert message.SerializeToString() == body, "not as protobuf writes it"
    return [field_of(message, field) for field in message.DESCRIPTOR.fields]


def field_of(message, field):
    def plain(item):
        return item.ToDatetime(UTC) if field.message_type else item

    value = getattr(message, field.name)
    if hasattr(value, "extend"):
        return [plain(item) for item in value]
    if field.has_presence and not message.HasField(field.name):
        return None
    return plain(value)


def expected(name, stored):
    if form == "json":
        return in_json(name, stored)
    if form == "protobuf" and stored is None and "_list" in name:
        return []
    return stored


def exact(value):
    """Returns a text that tells 1 from 1.0 and 0 from -0, and in which NaN equals itself."""
    if isinstance(value, list):
        return [exact(item) for item in value]
    return value.isoformat() if isinstance(value, datetime) else repr(value)


if form == "avro":
    import fastavro

    with open(schema_file, encoding="utf-8") as file:
        schema = fastavro.parse_schema(json.load(file))
elif form == "protobuf":
    import grpc_tools
    from grpc_tools import protoc

    out, name = os.path.split(schema_file)
    known = os.path.join(os.path.dirname(grpc_tools.__file__), "_proto")
    status = protoc.main(["", "-I", out, "-I", known, "--python_out", out, name])
    assert status == 0, "protoc refuses the schema"
    sys.path.append(out)
    module = importlib.import_module(name.removesuffix(".proto") + "_pb2")

decode = {"json": from_json, "avro": from_avro, "protobuf": from_protobuf}[form]
compared = 0
for line, row in zip(sys.stdin.buffer, table.to_pylist(), strict=True):
    values = decode(json.loads(line)["value"])
    for got, (name, stored) in zip(values, row.items(), strict=True):
        assert exact(got) == exact(expected(name, stored)), (name, got, stored)
        compared += 1
print(compared)
