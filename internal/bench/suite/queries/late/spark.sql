SELECT source, window.end AS window_end, count(*) AS fixes, avg(speed_kmh) AS mean_kmh
FROM probes
GROUP BY source, window(time, '10 seconds')
