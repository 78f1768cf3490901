"""The torch code: losses, the stacked network, the training loop and devices. Internal."""
