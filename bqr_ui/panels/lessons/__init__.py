"""The larger parts of the Lessons page."""
