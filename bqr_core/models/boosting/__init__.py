"""PILBoost and its trees."""
