CREATE TEMPORARY TABLE answers (
  probe_id STRING, `time` TIMESTAMP_LTZ(3), speed_kmh DOUBLE
) LIKE job_output;

INSERT INTO answers
SELECT probe_id, `time`, speed_kmh
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY probe_id, `time` ORDER BY PROCTIME()) AS copy FROM probes)
WHERE copy = 1;
