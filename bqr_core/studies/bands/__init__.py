"""The questions of the Bands page."""
