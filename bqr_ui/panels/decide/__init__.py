"""The larger parts of the Decide page."""
