SELECT DISTINCT probe_id, time, speed_kmh FROM probes
