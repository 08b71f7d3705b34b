tables: [plates]
key: [plate_camera_id, plate, time]
due: due
