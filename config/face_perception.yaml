# The default settings, for the node and for `face-perception --config`. See docs/settings.md.
/**:
  ros__parameters:
    gallery: ""
    gallery_server: ""
    recognizer: hog-bow
    models_dir: ""
    max_stranger_rate: 0.01
    min_face_px: 48
    crop_size_px: 128
    search_interval_s: 0.2
    visitor_memory_s: 0.0
    presence_hold_s: 30.0
    crop_margin: 0.0
    rotate: 0
    threads: 1
    model: ""

    # For the node alone.
    autostart: true
    allow_gallery_edits: false
    image_transport: raw
    publish_vision_msgs: false
    publish_ros4hri: false
    publish_tf: false
    eye_distance_m: 0.063
