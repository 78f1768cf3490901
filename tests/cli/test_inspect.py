import json
import shlex
import subprocess
import sys

import pytest

from bqr_core.cli import main

TABLE = """id,paid,day,plan,year
007,$1.50,01/02/2024,basic,2024
008,,03/04/2024,Basic ,2024
009,$4.50,05/06/2024,pro,2024
"""


@pytest.fixture
def path(tmp_path):
    (file := tmp_path / "table.txt").write_text(TABLE)
    return str(file)


def test_json_is_one_object_that_describes_each_column(path, capsys):
    assert main(["inspect", path, "--json", "--date-order", "dmy"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (list(result), result["rows"]) == (["rows", "columns", "notes"], 3)
    assert result["columns"][:4] == [
        {"name": "id", "kind": "identifier", "missing": 0, "distinct": 3, "examples": ["007", "008", "009"]},
        {
            "name": "paid",
            "kind": "numeric",
            "missing": 1,
            "distinct": 2,
            "min": 1.5,
            "median": 3,
            "mean": 3,
            "max": 4.5,
        },
        {
            "name": "day",
            "kind": "date",
            "missing": 0,
            "distinct": 3,
            "min": "2024-02-01T00:00:00",
            "max": "2024-06-05T00:00:00",
        },
        {"name": "plan", "kind": "categorical", "missing": 0, "distinct": 2, "levels": {"Basic": 2, "pro": 1}},
    ]
    assert result["columns"][4]["kind"] == "constant"
    assert "1 blank cell in paid is treated as missing." in result["notes"]


def test_the_flag_that_a_doubt_names_settles_it(path, capsys):
    main(["inspect", path])
    doubt = capsys.readouterr().out.partition("To check\n")[2].splitlines()[0]
    main(["inspect", path, *shlex.split(doubt.rpartition("(")[2].rstrip(")"))])
    printed = capsys.readouterr().out
    assert "To check" not in printed
    assert "2024-02-01 to 2024-06-05" in printed


def test_a_bad_file_is_one_line_and_exit_2(tmp_path, capsys):
    assert main(["inspect", str(tmp_path / "absent.csv"), "--json"]) == 2
    printed = capsys.readouterr()
    assert (printed.out, len(printed.err.splitlines())) == ("", 1)


def test_inspecting_loads_no_heavy_library(path):
    code = "import sys; from bqr_core.cli import main; main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code, "inspect", path], capture_output=True, text=True, check=True)
    assert "3 rows, 5 columns" in done.stdout
    assert not {"torch", "sklearn", "scipy", "streamlit", "plotly"} & set(done.stderr.split())
