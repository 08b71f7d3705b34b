"""Recomputes a dataset's digest from its Parquet files, as docs/format.md describes.

usage: python digest.py DATASET
"""

import hashlib
import json
import math
import struct
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

Object = dict[str, Any]

EPOCH = datetime.fromtimestamp(0, UTC)
WINDOW = 300_000
NAN = 0x7FF8 << 48
NULL_ITEM = -(1 << 63)
DECIMALS = {"lat": 6, "lon": 6, "distance_m": 2, "range_m": 2, "speed_kmh": 2}
SIGHTING = ["edge_id", "lane_index", "direction", "distance_m", "speed_kmh"]
TRACK = [
    "edge_id",
    "lane_index",
    "direction",
    "range_m",
    "speed_kmh",
    "vehicle_id",
    "vehicle_class",
    "track_id",
]
HUNDREDTHS: Object = {"kind": "decimal", "decimals": 2}
LOOP_MEASURES: dict[str, Object] = {
    "occupancy": {"name": "occupancy_pct", "field": 4, "list": True, **HUNDREDTHS},
    "speed": {
        "name": "speed_kmh",
        "field": 5,
        "list": True,
        "null_items": True,
        **HUNDREDTHS,
    },
    "class": {"name": "heavy_counts", "field": 6, "list": True, "kind": "int"},
}
PROBE_MEASURES: dict[str, Object] = {
    "heading": {"name": "heading", "field": 8, **HUNDREDTHS}
}


def encode(*values: object) -> bytes:
    """Encodes ints, flags, times, texts and lists of them, one after another."""
    data = b""
    for value in values:
        if isinstance(value, str):
            data += encode(value.encode())
        elif isinstance(value, bytes):
            data += encode(len(value)) + value
        elif isinstance(value, list):
            data += encode(len(value), *value)
        elif isinstance(value, datetime):
            data += encode((value - EPOCH) // timedelta(milliseconds=1))
        else:
            assert isinstance(value, int)
            data += value.to_bytes(8, "big", signed=True)
    return data


def scaled(value: float, decimals: int) -> int:
    """Rounds halves away from zero, which round() does not."""
    fraction, whole = math.modf(value * 10**decimals)
    return int(whole) + int(2 * fraction)


def encode_item(column: Object, item: Any) -> bytes:
    if item is None:
        return encode(NULL_ITEM)
    if column["kind"] == "decimal":
        return encode(scaled(item, column.get("decimals", 0)))
    if column["kind"] == "double":
        return encode(NAN) if math.isnan(item) else struct.pack(">d", item)
    return encode(item)


def encode_value(column: Object, value: Any) -> bytes:
    data = encode(value is not None) if column.get("nullable") else b""
    if value is None:
        return data
    if column.get("list"):
        items = b"".join(encode_item(column, item) for item in value)
        return data + encode(len(value)) + items
    return data + encode_item(column, value)


def rows(folder: Path, manifest: Object, table: Object) -> Iterator[bytes]:
    for part in manifest["tables"][table["name"]]["parts"]:
        for batch in pq.ParquetFile(folder / part["path"]).iter_batches():
            for row in batch.to_pylist():
                values = (encode_value(c, row[c["name"]]) for c in table["columns"])
                yield encode(row["time"]) + b"".join(values)


def windows(encoded_rows: Iterator[bytes]) -> bytes:
    hashes: dict[int, hashlib._Hash] = defaultdict(hashlib.sha256)
    counts: Counter[int] = Counter()
    for row in encoded_rows:
        end = -(-int.from_bytes(row[:8], "big") // WINDOW) * WINDOW
        counts[end] += 1
        hashes[end].update(row)
    return encode(len(counts)) + b"".join(
        encode(end, count, hashes[end].hexdigest()) for end, count in counts.items()
    )


def whole_table(encoded_rows: Iterator[bytes]) -> bytes:
    sha256 = hashlib.sha256()
    count = 0
    for row in encoded_rows:
        sha256.update(row)
        count += 1
    return encode(count, sha256.hexdigest())


def encode_descriptor(table: Object) -> bytes:
    data = encode(table["name"], table["topic"], table["record"])
    data += encode(table.get("real", False), table.get("broker", ""))
    data += encode(len(table["columns"]))
    for c in table["columns"]:
        data += encode(c["name"], c["kind"], c.get("decimals", 0), c["field"])
        data += encode(2 if c.get("null_items") else c.get("list", False))
        data += encode(c.get("nullable", False), c.get("private", False))
    data += encode(table.get("key", []), table.get("order", []))
    delay = table.get("delay", {})
    data += encode(delay.get("min_ms", 0), delay.get("max_ms", 0))
    rule = table.get("partition", {})
    data += encode(rule.get("count", 0), rule.get("column", ""))
    data += encode([group or [] for group in rule.get("groups", [])])
    moving = table.get("moving")
    data += encode([moving["lat"], moving["lon"]] if moving else [])
    data += encode(len(table.get("sensors", [])))
    for sensor in table.get("sensors", []):
        at = sensor["at"]
        data += encode(sensor["id"], scaled(at["lat"], 7), scaled(at["lon"], 7))
    if table.get("period_ms"):
        data += encode("period", table["period_ms"])
    return data


def builtin_columns(*names: str) -> list[Object]:
    ints = ("counts", "lane_index", "source", "age_ms")
    return [
        {
            "name": name,
            "kind": "decimal"
            if name in DECIMALS
            else "int"
            if name in ints
            else "text",
            "decimals": DECIMALS.get(name, 0),
            "field": field,
            "list": name == "counts",
            "private": name == "vehicle_id",
        }
        for field, name in enumerate(names, 2)
    ]


def builtin_tables(manifest: Object) -> list[Object]:
    """Returns the descriptors that no manifest lists."""
    if "probes" not in manifest["tables"] or any(
        table["name"] == "probes" for table in manifest.get("descriptors", [])
    ):
        return []
    sensors = manifest["sensors"]
    places = {
        detector["id"]: detector["at"] for detector in manifest["detectors"] or []
    }

    def placed(kind: str) -> list[Object]:
        return [
            {
                "id": loop["id"],
                "at": places.get(
                    (loop["detectors"] or [None])[0], {"lat": 0, "lon": 0}
                ),
            }
            for loop in sensors.get(kind) or []
        ]

    def measured(columns: dict[str, Object]) -> list[Object]:
        return [
            c for name, c in columns.items() if sensors.get("measures", {}).get(name)
        ]

    has_fixes = sensors["probes"]["share"] or manifest["tables"]["probes"]["rows"]
    tables: list[Object] = [
        {
            "name": "loops",
            "topic": "inductive_loops",
            "record": "LoopCount",
            "columns": builtin_columns("loop_id", "counts") + measured(LOOP_MEASURES),
            "key": ["loop_id"],
            "order": ["loop_id"],
            "delay": {"max_ms": 10},
            "sensors": placed("loops"),
        },
        {
            "name": "cameras",
            "topic": "motorway_cameras",
            "record": "CameraSighting",
            "columns": builtin_columns("camera_id", *SIGHTING, "vehicle_id"),
            "key": ["camera_id"],
            "order": ["camera_id", "vehicle_id"],
            "delay": {"min_ms": 950, "max_ms": 1050},
            "sensors": sensors["cameras"] or [],
        },
        {
            "name": "tolls",
            "topic": "toll_bridge_cameras",
            "record": "TollSighting",
            "columns": builtin_columns(
                "toll_id", *SIGHTING, "vehicle_id", "vehicle_class"
            ),
            "key": ["toll_id", "direction"],
            "order": ["toll_id", "vehicle_id"],
            "delay": {"min_ms": 950, "max_ms": 1050},
            "partition": {"column": "direction", "groups": [["N", "E"], ["S", "W"]]},
            "sensors": sensors["tolls"] or [],
        },
        {
            "name": "probes",
            "topic": "probe_vehicles",
            "record": "ProbeFix",
            "columns": builtin_columns(
                "probe_id", "source", "lat", "lon", "speed_kmh", "vehicle_type"
            )
            + measured(PROBE_MEASURES),
            "key": ["probe_id"],
            "order": ["probe_id"],
            "delay": {"max_ms": 100},
            "partition": {
                "column": "source",
                "count": sensors["probes"]["sources"] if has_fixes else 0,
            },
            "moving": {"lat": "lat", "lon": "lon"},
        },
    ]
    optional: list[Object] = [
        {
            "name": "plates",
            "topic": "plate_cameras",
            "record": "PlateRead",
            "columns": builtin_columns(
                "plate_camera_id", "plate", "lane_index", "age_ms", "vehicle_id"
            ),
            "key": ["plate_camera_id"],
            "order": ["plate_camera_id", "vehicle_id"],
            "delay": {"min_ms": 950, "max_ms": 1050},
            "sensors": placed("plates"),
        },
        {
            "name": "radars",
            "topic": "roadside_radars",
            "record": "RadarTrack",
            "columns": builtin_columns("radar_id", *TRACK),
            "key": ["radar_id"],
            "order": ["radar_id", "vehicle_id"],
            "delay": {"min_ms": 200, "max_ms": 220},
            "sensors": sensors.get("radars"),
        },
        {
            "name": "signals",
            "topic": "traffic_signals",
            "record": "SignalChange",
            "columns": builtin_columns("signal_id", "state", "age_ms"),
            "key": ["signal_id"],
            "order": ["signal_id"],
            "delay": {"max_ms": 100},
            "sensors": sensors.get("signals"),
        },
    ]
    tables += [table for table in optional if table["sensors"]]
    for table in tables:
        table["period_ms"] = sensors.get("periods_ms", {}).get(table["name"], 0)
    return tables


def digest(folder: Path) -> str:
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    version = manifest["format_version"]
    sensors = manifest["sensors"]
    tables = builtin_tables(manifest)
    data = encode("tracekit sensors", sensors["period_ms"])
    for key in ("date", "begin", "end"):
        data += encode(datetime.fromisoformat(manifest[key]))
    if version == 1:
        for kind in ("loops", "cameras", "tolls"):
            data += encode([sensor["id"] for sensor in sensors[kind] or []])
        data += encode(sensors["probes"]["sources"])
        for table in tables:
            data += encode(table["name"]) + windows(rows(folder, manifest, table))
    elif version == 2:
        tables += manifest.get("descriptors", [])
        data += encode(manifest.get("spacing_ms", 0), len(tables))
        for table in tables:
            data += encode_descriptor(table)
            data += whole_table(rows(folder, manifest, table))
    else:
        raise ValueError(f"format {version} is newer than this script")
    return f"tk{version}:{hashlib.sha256(data).hexdigest()}"


if __name__ == "__main__":
    print(digest(Path(sys.argv[1])))
