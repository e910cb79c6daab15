"""Drawing, and the live window."""
