"""The questions of the Noise page."""
