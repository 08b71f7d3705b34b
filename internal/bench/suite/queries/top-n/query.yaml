tables: [probes]
key: [window_end, place]
due: window_end
