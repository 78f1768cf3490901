"""The figures of the Bands page."""
