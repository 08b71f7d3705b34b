tables: [probes]
key: [source, window_end]
due: window_end
