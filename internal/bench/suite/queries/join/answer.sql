WITH counted AS (
  SELECT loop_id, time_bucket(INTERVAL 30 SECOND, time) + INTERVAL 30 SECOND AS window_end,
    sum(counts[1])::BIGINT AS vehicles
  FROM loops
  GROUP BY ALL
), seen AS (
  SELECT camera_id, time_bucket(INTERVAL 30 SECOND, time) + INTERVAL 30 SECOND AS window_end, avg(speed_kmh) AS mean_kmh
  FROM cameras
  GROUP BY ALL
)
SELECT loop_id, camera_id, counted.window_end, vehicles, mean_kmh
FROM counted JOIN seen
  ON counted.window_end = seen.window_end AND split_part(loop_id, '~', 2) = split_part(camera_id, '~', 2)
