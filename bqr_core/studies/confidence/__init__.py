"""The questions of the Confidence page."""
