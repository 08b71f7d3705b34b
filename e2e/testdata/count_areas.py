"""Print, by Shapely, how many probes each area holds every ten seconds.

A vehicle is where its latest fix was, until that is 30 seconds old.
Usage: count_areas.py DATASET AREAS.geojson
"""

import json
import sys

import pandas as pd
import shapely
from shapely.geometry import shape

fixes = pd.read_parquet(f"{sys.argv[1]}/probes")
fixes["ms"] = fixes["time"].dt.as_unit("ms").astype("int64")
with open(sys.argv[2]) as file:
    areas = {
        f["properties"]["name"]: shape(f["geometry"])
        for f in json.load(file)["features"]
    }
for name, area in areas.items():
    fixes[name] = shapely.intersects_xy(area, fixes["lon"], fixes["lat"])

print("ms,area,count")
# A twin knows a moment only once every source has passed it.
for ms in range(
    fixes["ms"].min() // 10_000 * 10_000,
    fixes.groupby("source")["ms"].max().min(),
    10_000,
):
    latest = (
        fixes[(fixes["ms"] > ms - 30_000) & (fixes["ms"] <= ms)]
        .groupby("probe_id")
        .last()
    )
    for name in areas:
        print(f"{ms},{name},{latest[name].sum()}")
