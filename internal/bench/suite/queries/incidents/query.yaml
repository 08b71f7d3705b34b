tables: [probes]
key: [probe_id, window_end]
due: window_end
