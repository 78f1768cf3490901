"""One question a module, each with its frozen result. Internal."""
