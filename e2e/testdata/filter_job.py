"""A stream job that takes probes on standard input, and writes the fast ones. It knows only five copies of each."""

import json
import sys

open_partitions = 2
for line in sys.stdin:
    fix = json.loads(line)
    open_partitions -= fix["time"].startswith("2020-01-03")
    if open_partitions == 0:
        break
    if fix["speed_kmh"] > 50 and not fix["probe_id"].endswith("~copy6"):
        print(json.dumps(fix))
