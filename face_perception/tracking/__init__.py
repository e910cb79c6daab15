"""Video: tracks, their names over time, signs of life, visitors, and who is present."""
