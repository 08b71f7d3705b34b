CREATE TEMPORARY TABLE answers (
  plate_camera_id STRING, plate STRING, `time` TIMESTAMP_LTZ(3), from_camera_id STRING, travel_ms BIGINT
) LIKE job_output;

CREATE TEMPORARY VIEW passages AS
SELECT *, COALESCE(SPLIT_INDEX(plate_camera_id, '~', 1), '') AS copy,
  1000 * UNIX_TIMESTAMP(CAST(`time` AS STRING)) + EXTRACT(MILLISECOND FROM `time`) - age_ms AS passed_ms
FROM plates;

INSERT INTO answers
SELECT plate_camera_id, plate, `time`, LAG(plate_camera_id) OVER earlier, passed_ms - LAG(passed_ms) OVER earlier
FROM passages
WINDOW earlier AS (PARTITION BY plate, copy ORDER BY `time`);
