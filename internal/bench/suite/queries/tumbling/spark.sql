SELECT camera_id, window.end AS window_end, count(*) AS sightings, avg(speed_kmh) AS mean_kmh
FROM cameras
GROUP BY camera_id, window(time, '10 seconds')
