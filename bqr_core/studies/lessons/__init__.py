"""The experiments that only the Lessons page runs, and the judging of every lesson."""
