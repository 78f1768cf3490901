"""Pictures to look at, and the parts of one that move its score."""
