"""The larger parts of the Noise page."""
