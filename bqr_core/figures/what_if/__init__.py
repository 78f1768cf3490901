"""The figures of the What if page."""
