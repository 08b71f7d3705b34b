SELECT plate_camera_id, plate, time,
  lag(plate_camera_id) OVER reads AS from_camera_id,
  epoch_ms(time) - age_ms - lag(epoch_ms(time) - age_ms) OVER reads AS travel_ms,
  time + INTERVAL 1 MILLISECOND AS due -- Only a later time shows that no earlier read is still to come.
FROM plates
WINDOW reads AS (PARTITION BY plate, split_part(plate_camera_id, '~', 2) ORDER BY time)
