SELECT source, time_bucket(INTERVAL 10 SECOND, time) + INTERVAL 10 SECOND AS window_end,
  count(*) AS fixes, avg(speed_kmh) AS mean_kmh, window_end + INTERVAL 5 SECOND AS due
FROM probes
GROUP BY source, window_end
