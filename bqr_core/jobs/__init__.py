"""Gives slow work turns on one worker, and keeps what it returns. Knows nothing of BQR."""
