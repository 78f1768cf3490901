"""The figures of the Confidence page."""
