CREATE TEMPORARY TABLE answers (
  `source` INT, window_end TIMESTAMP(3), fixes BIGINT, mean_kmh DOUBLE, top_kmh DOUBLE
) LIKE job_output;

INSERT INTO answers
SELECT `source`, window_end, COUNT(*), AVG(speed_kmh), MAX(speed_kmh)
FROM TABLE(HOP(TABLE probes, DESCRIPTOR(`time`), INTERVAL '10' SECOND, INTERVAL '30' SECOND))
GROUP BY `source`, window_start, window_end;
