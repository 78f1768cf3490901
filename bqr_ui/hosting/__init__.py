"""One server and its visitors: who they are, what they keep, and what they share."""
