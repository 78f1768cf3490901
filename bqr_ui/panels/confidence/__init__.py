"""The larger parts of the Confidence page."""
