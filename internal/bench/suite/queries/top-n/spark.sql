-- A stream has no ROW_NUMBER, so each window sorts its probes in an array. The minus puts the fastest first.
WITH fastest AS (
  SELECT probe_id, window, max(speed_kmh) AS top_kmh
  FROM probes
  GROUP BY probe_id, window(time, '10 seconds')
), ranked AS (
  SELECT window, sort_array(collect_list(struct(-top_kmh AS negated, probe_id, top_kmh))) AS ranking
  FROM fastest
  GROUP BY window
)
SELECT window.end AS window_end, position + 1 AS place, probe.probe_id, probe.top_kmh
FROM ranked LATERAL VIEW posexplode(slice(ranking, 1, 3)) AS position, probe
