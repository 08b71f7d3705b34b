"""Recomputes a dataset's digest from its Parquet files, as docs/format.md describes.

usage: python digest.py DATASET
"""

import hashlib
import json
import sys
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

import pyarrow.parquet as pq

WINDOW = 300_000
DECIMALS = {"lat": 6, "lon": 6, "distance_m": 2, "speed_kmh": 2}


def encode(value: object, decimals: int = 0) -> bytes:
    if isinstance(value, str):
        return encode(len(value.encode())) + value.encode()
    if isinstance(value, list):
        return encode(len(value)) + b"".join(encode(item) for item in value)
    if isinstance(value, datetime):
        return encode(value.timestamp(), 3)
    assert isinstance(value, (int, float))
    scaled: int = round(value * 10**decimals)
    return scaled.to_bytes(8, "big", signed=True)


def windows(parts: list[Path]) -> bytes:
    hashes: dict[int, hashlib._Hash] = defaultdict(hashlib.sha256)
    rows: Counter[int] = Counter()
    for part in parts:
        for row in pq.read_table(part).to_pylist():
            end = -(-round(row["time"].timestamp() * 1000) // WINDOW) * WINDOW
            rows[end] += 1
            for name, value in row.items():
                hashes[end].update(encode(value, DECIMALS.get(name, 0)))
    return encode(len(rows)) + b"".join(
        encode(end) + encode(rows[end]) + encode(hashes[end].hexdigest())
        for end in rows
    )


def digest(folder: Path) -> str:
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    sensors = manifest["sensors"]
    data = encode("tracekit sensors") + encode(sensors["period_ms"])
    for key in ("date", "begin", "end"):
        data += encode(datetime.fromisoformat(manifest[key]))
    for kind in ("loops", "cameras", "tolls"):
        data += encode([sensor["id"] for sensor in sensors[kind] or []])
    data += encode(sensors["probes"]["sources"])
    for table in ("loops", "cameras", "tolls", "probes"):
        parts = [folder / part["path"] for part in manifest["tables"][table]["parts"]]
        data += encode(table) + windows(parts)
    return "tk1:" + hashlib.sha256(data).hexdigest()


if __name__ == "__main__":
    print(digest(Path(sys.argv[1])))
