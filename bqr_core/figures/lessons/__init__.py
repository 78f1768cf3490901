"""The charts that only the Lessons page draws. Each can hold back what would give its answer away."""
