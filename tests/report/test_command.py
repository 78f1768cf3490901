import shlex
import subprocess
from dataclasses import fields

import pytest

from bqr_core.analysis import Analysis
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.reading import ReadOptions
from bqr_core.data.samples import load_sample
from bqr_core.records import Recipe
from bqr_core.report.command import repeat_command
from bqr_core.stats.policies.policy import Goal
from tests.cli.arguments import analysis_from, dataset_from

AWKWARD = ["it's $HOME", "--json", "a=b `c`; *", "größe"]
READING = ReadOptions(
    header_row=1,
    separator="\t",
    decimal=".",
    date_order="dmy",
    encoding="utf-8",
    kinds=((AWKWARD[2], "categorical"),),
    missing=("-999", "--"),
    missing_in=((AWKWARD[3], "-1"),),
    not_missing=("NA",),
)
RECIPE = Recipe((0.25, 0.5, 0.75), (8, 4), 2, 7, 0.003, 0.0, "auto", 5, "cpu", "mix", "pretrained", "pretrained")


def through_a_shell(analysis):
    echo = f"bqr() {{ printf '%s\\0' \"$@\"; }}; {repeat_command(analysis)}"
    words = subprocess.run(["sh", "-c", echo], capture_output=True, check=True).stdout.decode().split("\0")
    return words[:-1]


def test_every_setting_is_covered_below():
    assert all(getattr(RECIPE, field.name) != field.default for field in fields(Recipe))
    assert [field.name for field in fields(ReadOptions) if getattr(READING, field.name) == field.default] == ["sheet"]


@pytest.mark.parametrize("question", [{"positives": ("-1.5", "2")}, {"threshold": -1e-05}])
def test_a_shell_gives_the_command_the_same_file_choices_and_recipe(tmp_path, monkeypatch, question):
    rows = ([(-1.5, 0, 2)[row % 3], row % 7, row % 5, row % 11] for row in range(60))
    content = "\n".join("\t".join(map(str, line)) for line in (AWKWARD, *rows)).encode()
    name = "-my file's.tsv"
    (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    choice = Choice(
        file_name=name, target=AWKWARD[0], drop=(AWKWARD[1],), split_by=AWKWARD[2], reading=READING, **question
    )
    dataset = build_dataset(Source.read(name, content, READING), choice)

    args = through_a_shell(Analysis(dataset.choice, RECIPE, Goal()))
    assert dataset_from(args).fingerprint == dataset.fingerprint
    assert analysis_from(args) == Analysis(dataset.choice, RECIPE)


@pytest.mark.parametrize(
    "goal",
    [
        Goal(),
        Goal(max_error=0.07),
        Goal(max_missed=0.1, max_false_alarms=0.005),
        Goal(capacity=0.0),
        Goal(miss_cost=1e9, false_alarm_cost=0.5, review_cost=0.0, capacity=1.0),
    ],
)
def test_every_goal_is_repeated(goal):
    assert analysis_from(through_a_shell(Analysis(Choice(sample="d1"), Recipe(), goal))).goal == goal


@pytest.mark.parametrize("slug", ["d2", "business", "diabetes"])
def test_a_sample_is_repeated(slug):
    dataset = load_sample(slug, rows=300, seed=4)
    assert dataset_from(through_a_shell(Analysis(dataset.choice, Recipe(), Goal()))).fingerprint == dataset.fingerprint


def test_a_teachers_table_is_repeated_as_it_was_read(tmp_path, monkeypatch):
    (tmp_path / "days.csv").write_text("day,y\n" + "".join(f"{day:02}/03/2024,{day % 2}\n" for day in range(1, 13)))
    monkeypatch.setenv("BQR_SAMPLES_DIR", str(tmp_path))
    choice = Choice(sample="days", target="y", reading=ReadOptions(date_order="dmy"))
    dataset = dataset_from(through_a_shell(Analysis(choice, Recipe(), Goal())))
    assert set(dataset.table["day"].dt.month) == {3}


def test_defaults_are_left_out():
    command = repeat_command(Analysis(Choice(file_name="a.csv", target="y"), goal=Goal(max_error=0.1)))
    assert shlex.split(command) == ["bqr", "fit", "a.csv", "--target", "y", "--max-error", "0.1"]
