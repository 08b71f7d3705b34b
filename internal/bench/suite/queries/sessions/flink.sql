CREATE TEMPORARY TABLE answers (
  probe_id STRING, window_start TIMESTAMP(3), window_end TIMESTAMP(3), fixes BIGINT
) LIKE job_output;

CREATE TEMPORARY VIEW slow AS SELECT probe_id, `time` FROM probes WHERE speed_kmh < 5;

INSERT INTO answers
SELECT probe_id, window_start, window_end, COUNT(*)
FROM TABLE(SESSION(TABLE slow PARTITION BY probe_id, DESCRIPTOR(`time`), INTERVAL '6.5' SECOND))
GROUP BY probe_id, window_start, window_end;
