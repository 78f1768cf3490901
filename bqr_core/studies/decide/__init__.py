"""The questions of the Decide page."""
