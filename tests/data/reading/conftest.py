import io

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def clean():
    """A small table, as every spelling of it must be read."""
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "depot": pd.Categorical(random.choice(["Besançon", "Oslo", "Porto"], 24)),
            "load": random.integers(100, 900, 24) / 10,
            "stops": random.integers(1, 9, 24).astype(float),
            "late": pd.Categorical(random.choice(["yes", "no"], 24)),
        }
    )


@pytest.fixture(scope="session")
def workbook():
    """Bytes of an .xlsx file with these sheets, each a list of rows."""
    import openpyxl

    def write(merge=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for cells in merge:
            sheet.merge_cells(cells)
        book.save(file := io.BytesIO())
        return file.getvalue()

    return write
