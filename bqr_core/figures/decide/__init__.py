"""The figures of the Decide page."""
