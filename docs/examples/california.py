"""Runs the California incident detector on a pack's loops, and scores it against the truth.

usage: python california.py PACK

The loops must measure occupancy every 30 s, and be listed from upstream to downstream.
"""

import json
import math
import sys
import zipfile
from itertools import pairwise
from typing import Any

import pandas as pd

# An alarm needs all three: upstream is fuller by so many points, and by such a share,
# and downstream has emptied by such a share in two minutes.
DIFFERENCE, RELATIVE_DIFFERENCE, DROP = 8, 0.5, 0.15
# A queue takes a while to clear, so an alarm this soon after an incident is not false.
RECOVERY = pd.Timedelta(minutes=5)


def read(pack: zipfile.ZipFile, table: dict[str, Any]) -> pd.DataFrame:
    return pd.concat(pd.read_parquet(pack.open(p["path"])) for p in table["parts"])


def alarms(up: pd.Series, down: pd.Series) -> pd.Index:
    """Returns when an alarm is raised. It lasts while the relative difference does."""
    blocked = (up - down) / up >= RELATIVE_DIFFERENCE
    emptied = 1 - down / down.shift(4) >= DROP
    tripped = blocked & emptied & (up - down >= DIFFERENCE)
    spell = (~blocked).cumsum()
    return up.index[tripped & (tripped.groupby(spell).cumsum() == 1)]


def distance(a: dict[str, float], b: dict[Any, float]) -> float:
    east = (a["lon"] - b["lon"]) * math.cos(math.radians(a["lat"]))
    return math.hypot(east, a["lat"] - b["lat"])


def main(path: str) -> None:
    with zipfile.ZipFile(path) as pack:
        manifest = json.loads(pack.read("manifest.json"))
        loops = read(pack, manifest["tables"]["loops"])
        events = read(pack, manifest["more_truth"]["truth/events"])

    if "occupancy_pct" not in loops:
        sys.exit(
            "the loops lack occupancy: capture with measures: {loops: [occupancy]}"
        )
    loops["occupancy"] = loops["occupancy_pct"].map(lambda lanes: lanes.mean())
    by_station = loops.pivot(index="time", columns="loop_id", values="occupancy")
    occupancy = by_station.asfreq("30s").rolling(2).mean()
    detectors = {d["id"]: d["at"] for d in manifest["detectors"]}
    places = {
        s["id"]: detectors[s["detectors"][0]] for s in manifest["sensors"]["loops"]
    }
    raised = {(a, b): alarms(occupancy[a], occupancy[b]) for a, b in pairwise(places)}

    incidents = events[events["kind"].isin(["stop", "collision"])]
    incidents = incidents.fillna({"end": pd.Timestamp(manifest["end"])})
    for incident in incidents.to_dict("records"):
        up, down = min(
            raised, key=lambda pair: sum(distance(places[s], incident) for s in pair)
        )
        times = [t for t in raised[up, down] if incident["time"] < t <= incident["end"]]
        outcome = "missed"
        if times:
            outcome = (
                f"detected after {(times[0] - incident['time']).total_seconds():g} s"
            )
        print(
            f"{incident['subject']} at {incident['time']:%H:%M:%S}, between {up} and {down}: {outcome}"
        )

    false = sum(
        not ((incidents["time"] < t) & (t <= incidents["end"] + RECOVERY)).any()
        for times in raised.values()
        for t in times
    )
    print(f"false alarms: {false} in {len(raised) * len(occupancy)} tests")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not zipfile.is_zipfile(sys.argv[1]):
        sys.exit("name a pack, as tracekit pack DATASET -o FILE.zip makes one")
    main(sys.argv[1])
