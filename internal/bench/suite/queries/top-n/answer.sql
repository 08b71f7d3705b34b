WITH fastest AS (
  SELECT time_bucket(INTERVAL 10 SECOND, time) + INTERVAL 10 SECOND AS window_end, probe_id, max(speed_kmh) AS top_kmh
  FROM probes
  GROUP BY ALL
)
SELECT window_end, row_number() OVER (PARTITION BY window_end ORDER BY top_kmh DESC, probe_id) AS place,
  probe_id, top_kmh
FROM fastest
QUALIFY place <= 3
