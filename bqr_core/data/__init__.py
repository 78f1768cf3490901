"""Tables in: reading, column kinds, labels, the split, encoding, samples and twists. Internal."""
