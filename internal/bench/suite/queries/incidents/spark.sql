SELECT probe_id, window.end AS window_end, avg(lat) AS lat, avg(lon) AS lon
FROM probes
GROUP BY probe_id, window(time, '60 seconds', '10 seconds')
HAVING max(time) >= min(time) + INTERVAL 50 SECONDS AND avg(speed_kmh) < 20
