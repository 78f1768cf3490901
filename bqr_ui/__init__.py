"""What the pages share. Internal."""
