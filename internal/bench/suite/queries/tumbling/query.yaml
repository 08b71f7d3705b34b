tables: [cameras]
key: [camera_id, window_end]
due: window_end
