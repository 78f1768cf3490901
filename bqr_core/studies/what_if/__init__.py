"""The questions of the What if page."""
