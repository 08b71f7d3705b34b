WITH incidents AS (
  FROM "truth/events" WHERE kind = 'stop' AND starts_with(subject, 'incident')
), matched AS (
  SELECT answers.probe_id, answers.window_end, incidents.subject, epoch(answers.window_end - incidents.time) AS after_s
  FROM answers JOIN incidents
    ON answers.window_end BETWEEN incidents.time AND coalesce(incidents."end" + INTERVAL 5 MINUTE, 'infinity')
    AND 111.2 * sqrt((answers.lat - incidents.lat) ^ 2 + ((answers.lon - incidents.lon) * cos(radians(incidents.lat))) ^ 2) < 1
), detected AS (
  SELECT min(after_s) AS after_s FROM matched GROUP BY subject
)
SELECT
  (SELECT count(*) FROM incidents) AS incidents,
  (SELECT count(*) FROM detected) AS detected,
  (SELECT round(avg(after_s), 1) FROM detected) AS seconds_to_detect,
  (SELECT count(*) FROM answers) AS alarms,
  (SELECT count(*) FROM answers ANTI JOIN matched USING (probe_id, window_end)) AS false_alarms
