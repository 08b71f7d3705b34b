WITH slow AS (
  SELECT probe_id, time, time - lag(time) OVER (PARTITION BY probe_id ORDER BY time) AS gap
  FROM probes
  WHERE speed_kmh < 5
), numbered AS (
  SELECT *, count(*) FILTER (gap > INTERVAL 6500 MILLISECOND) OVER (PARTITION BY probe_id ORDER BY time) AS wait
  FROM slow
)
SELECT probe_id, min(time) AS window_start, max(time) + INTERVAL 6500 MILLISECOND AS window_end, count(*) AS fixes,
  window_end AS due
FROM numbered
GROUP BY probe_id, wait
