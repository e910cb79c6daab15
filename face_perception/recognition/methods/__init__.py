"""The recognition methods. `catalog.py` lists them by name."""
