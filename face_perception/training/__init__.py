"""Rebuilds the shipped models. The live path does not import this."""

# In the order in which they are trained.
PARTS = ("proposals", "detection", "alignment", "thresholds", "hog-bow", "published", "calibration")
