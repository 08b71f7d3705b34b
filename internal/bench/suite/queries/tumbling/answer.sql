SELECT camera_id, time_bucket(INTERVAL 10 SECOND, time) + INTERVAL 10 SECOND AS window_end,
  count(*) AS sightings, avg(speed_kmh) AS mean_kmh
FROM cameras
GROUP BY ALL
