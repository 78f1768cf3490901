"""Printing a benchmark's figures as a Markdown table, a row at a time."""


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_heading(*names: object) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))
