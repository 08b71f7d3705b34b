tables: [probes]
key: [probe_id, time]
due: time
