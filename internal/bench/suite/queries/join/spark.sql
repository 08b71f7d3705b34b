WITH counted AS (
  SELECT loop_id, split_part(loop_id, '~', 2) AS copy, window, sum(counts[0]) AS vehicles
  FROM loops
  GROUP BY loop_id, window(time, '30 seconds')
), seen AS (
  SELECT camera_id, split_part(camera_id, '~', 2) AS copy, window, avg(speed_kmh) AS mean_kmh
  FROM cameras
  GROUP BY camera_id, window(time, '30 seconds')
)
SELECT loop_id, camera_id, window.end AS window_end, vehicles, mean_kmh
FROM counted JOIN seen USING (window, copy)
