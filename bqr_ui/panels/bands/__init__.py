"""The larger parts of the Bands page."""
