tables: [probes]
duplicate: 5%
key: [probe_id, time]
due: time
