tables: [probes]
late: 10%:5s
key: [source, window_end]
due: due
