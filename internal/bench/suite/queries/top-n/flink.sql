CREATE TEMPORARY TABLE answers (
  window_end TIMESTAMP(3), place BIGINT, probe_id STRING, top_kmh DOUBLE
) LIKE job_output;

CREATE TEMPORARY VIEW fastest AS
SELECT window_start, window_end, probe_id, MAX(speed_kmh) AS top_kmh
FROM TABLE(TUMBLE(TABLE probes, DESCRIPTOR(`time`), INTERVAL '10' SECOND))
GROUP BY window_start, window_end, probe_id;

INSERT INTO answers
SELECT window_end, place, probe_id, top_kmh
FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY top_kmh DESC, probe_id) AS place
  FROM fastest
)
WHERE place <= 3;
