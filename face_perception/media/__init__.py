"""Photos, video files, cameras and recordings."""
