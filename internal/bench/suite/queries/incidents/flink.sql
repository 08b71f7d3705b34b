CREATE TEMPORARY TABLE answers (
  probe_id STRING, window_end TIMESTAMP(3), lat DOUBLE, lon DOUBLE
) LIKE job_output;

INSERT INTO answers
SELECT probe_id, window_end, AVG(lat), AVG(lon)
FROM TABLE(HOP(TABLE probes, DESCRIPTOR(`time`), INTERVAL '10' SECOND, INTERVAL '60' SECOND))
GROUP BY probe_id, window_start, window_end
HAVING MAX(`time`) >= MIN(`time`) + INTERVAL '50' SECOND AND AVG(speed_kmh) < 20;
