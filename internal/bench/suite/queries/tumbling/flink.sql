CREATE TEMPORARY TABLE answers (
  camera_id STRING, window_end TIMESTAMP(3), sightings BIGINT, mean_kmh DOUBLE
) LIKE job_output;

INSERT INTO answers
SELECT camera_id, window_end, COUNT(*), AVG(speed_kmh)
FROM TABLE(TUMBLE(TABLE cameras, DESCRIPTOR(`time`), INTERVAL '10' SECOND))
GROUP BY camera_id, window_start, window_end;
