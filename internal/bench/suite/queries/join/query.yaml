tables: [loops, cameras]
key: [loop_id, camera_id, window_end]
due: window_end
