SELECT source, time_bucket(INTERVAL 10 SECOND, time) + step * INTERVAL 10 SECOND AS window_end,
  count(*) AS fixes, avg(speed_kmh) AS mean_kmh, max(speed_kmh) AS top_kmh
FROM probes, (VALUES (1), (2), (3)) AS steps(step)
GROUP BY ALL
