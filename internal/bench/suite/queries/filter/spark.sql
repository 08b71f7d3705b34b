SELECT probe_id, time, speed_kmh FROM probes WHERE speed_kmh > 50
