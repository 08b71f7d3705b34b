CREATE TEMPORARY TABLE answers (
  `source` INT, window_end TIMESTAMP(3), fixes BIGINT, mean_kmh DOUBLE
) LIKE job_output;

-- The watermark of probes lags by the 5 seconds already.

INSERT INTO answers
SELECT `source`, window_end, COUNT(*), AVG(speed_kmh)
FROM TABLE(TUMBLE(TABLE probes, DESCRIPTOR(`time`), INTERVAL '10' SECOND))
GROUP BY `source`, window_start, window_end;
