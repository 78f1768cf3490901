"""The figures of the Noise page."""
