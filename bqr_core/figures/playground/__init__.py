"""What the playground paints."""
