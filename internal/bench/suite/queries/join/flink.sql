CREATE TEMPORARY TABLE answers (
  loop_id STRING, camera_id STRING, window_end TIMESTAMP(3), vehicles INT, mean_kmh DOUBLE
) LIKE job_output;

CREATE TEMPORARY VIEW counted AS
SELECT loop_id, COALESCE(SPLIT_INDEX(loop_id, '~', 1), '') AS copy, window_start, window_end, SUM(counts[1]) AS vehicles
FROM TABLE(TUMBLE(TABLE loops, DESCRIPTOR(`time`), INTERVAL '30' SECOND))
GROUP BY loop_id, window_start, window_end;

CREATE TEMPORARY VIEW seen AS
SELECT camera_id, COALESCE(SPLIT_INDEX(camera_id, '~', 1), '') AS copy, window_start, window_end,
  AVG(speed_kmh) AS mean_kmh
FROM TABLE(TUMBLE(TABLE cameras, DESCRIPTOR(`time`), INTERVAL '30' SECOND))
GROUP BY camera_id, window_start, window_end;

INSERT INTO answers
SELECT loop_id, camera_id, counted.window_end, vehicles, mean_kmh
FROM counted JOIN seen
  ON counted.window_start = seen.window_start AND counted.window_end = seen.window_end AND counted.copy = seen.copy;
