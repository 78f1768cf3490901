"""Several files with the same columns, as one table."""

from bqr_core.data.stacking.files import File, load_stacked, needs_encoding, read_files, stack_name

__all__ = ["File", "load_stacked", "needs_encoding", "read_files", "stack_name"]
