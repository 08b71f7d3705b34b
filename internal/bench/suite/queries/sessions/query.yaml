tables: [probes]
key: [probe_id, window_start]
due: due
