"""What a visitor draws in the playground, as data."""
