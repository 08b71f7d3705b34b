SELECT probe_id, session_window.start AS window_start, session_window.end AS window_end, count(*) AS fixes
FROM probes
WHERE speed_kmh < 5 OR time IS NULL -- Without the time, this filter would keep the heartbeats from the watermark.
GROUP BY probe_id, session_window(time, '6500 milliseconds')
