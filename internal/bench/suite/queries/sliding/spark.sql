SELECT source, window.end AS window_end, count(*) AS fixes, avg(speed_kmh) AS mean_kmh, max(speed_kmh) AS top_kmh
FROM probes
GROUP BY source, window(time, '30 seconds', '10 seconds')
