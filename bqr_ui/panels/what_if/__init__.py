"""The larger parts of the What if page."""
