SELECT probe_id, time_bucket(INTERVAL 10 SECOND, time) + step * INTERVAL 10 SECOND AS window_end,
  avg(lat) AS lat, avg(lon) AS lon
FROM probes, range(1, 7) AS steps(step)
GROUP BY probe_id, window_end
HAVING max(time) - min(time) >= INTERVAL 50 SECOND AND avg(speed_kmh) < 20
