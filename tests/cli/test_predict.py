import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bqr_core import BQRClassifier, load_model, read_table, save_model
from bqr_core.cli import main
from bqr_core.models.file.storage import model_bytes
from bqr_core.models.network import Network
from tests.parcels import as_csv, parcel_model, parcels


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.bqr").write_bytes(model_bytes(parcel_model()))
    Path("new.csv").write_bytes(as_csv(parcels(30, seed=1)))


def test_the_command_and_the_library_agree(capsys):
    assert main(["predict", "model.bqr", "new.csv", "--out", "scored.csv", "--json"]) == 0
    printed, scored = capsys.readouterr(), pd.read_csv("scored.csv")
    p = load_model("model.bqr").predict_proba(read_table("new.csv"))[:, 1]
    np.testing.assert_allclose(scored["bqr_probability"], p, atol=1e-12)
    summary = json.loads(printed.out)
    assert (list(summary), summary["rows"], printed.err) == (["rows", "decisions", "unfamiliar", "notes"], 30, "")
    assert summary["decisions"] == {"no": sum(p < 0.25), "review": sum(abs(p - 0.5) <= 0.25), "yes": sum(p > 0.75)}


def test_the_summary_gives_the_policy_and_the_drift(capsys):
    Path("new.csv").write_bytes(as_csv(parcels(300, seed=1).assign(crate="wood")))
    assert main(["predict", "model.bqr", "new.csv", "--out", "scored.csv"]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("Scored 300 rows")
    assert '(guarantee, for at most 10% error): Answer "no" when the probability of "yes" is below 25%' in printed
    assert '"yes" when it is above 75%' in printed
    assert 'unlike the training rows: "crate" is "wood" in 100%' in printed


@pytest.mark.parametrize(
    ("model", "file", "out", "cause"),
    [
        ("model.bqr", "new.csv", "new.csv", "an input"),
        ("model.bqr", "new.csv", "model.bqr", "an input"),
        ("model.bqr", "new.csv", "nowhere/scored.csv", "does not exist"),
        ("new.csv", "model.bqr", "old.csv", "not a BQR model file"),
        ("model.bqr", "absent.csv", "old.csv", "Cannot open"),
        ("model.bqr", "old.csv", "scored.csv", '"load"'),
        ("model.bqr", "header.csv", "old.csv", "row"),
    ],
)
def test_a_failure_is_one_line_and_touches_no_file(capsys, model, file, out, cause):
    Path("old.csv").write_text("a,b\n1,2\n")
    Path("header.csv").write_bytes(as_csv(parcels(1).head(0)))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(["predict", model, file, "--out", out]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert cause in printed.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_model_fitted_on_an_array_takes_columns_by_position():
    table = parcels(60)
    fitted = BQRClassifier(max_epochs=1, random_state=0).fit(table[["load", "chill"]].to_numpy(), table["damaged"])
    save_model(fitted, "array.bqr")
    Path("new.csv").write_bytes(as_csv(table[["load", "chill"]]))
    assert main(["predict", "array.bqr", "new.csv", "--out", "scored.csv"]) == 0
    assert pd.read_csv("scored.csv")["bqr_prediction"].tolist() == fitted.predict(table[["load", "chill"]]).tolist()


def test_a_small_table_of_categories_explains_itself_and_notes_unseen_levels(data_dir, capsys):
    training, new = (str(data_dir / "cases" / f"categories_explain{end}.csv") for end in ("", "_score"))
    assert main(["fit", training, "--target", "damaged", "--out", "crates.bqr"]) == 0
    capsys.readouterr()
    assert main(["predict", "crates.bqr", new, "--out", "scored.csv"]) == 0
    scored, printed = pd.read_csv("scored.csv"), capsys.readouterr().out
    assert np.isfinite(scored["bqr_probability"]).all()
    assert scored["bqr_probability"][0] > 0.5 > scored["bqr_probability"][1]
    assert scored["bqr_reason_1"][0] == 'crate is "wood", which points to "yes"'
    assert scored["bqr_warning"].notna().tolist() == [False, False, True]
    assert all(level in printed and level in scored["bqr_warning"][2] for level in ("wicker", "west"))


def test_a_possible_leak_travels_with_the_model(capsys):
    table = parcels(400)
    Path("leaky.csv").write_bytes(as_csv(table.assign(refund=(table["damaged"] == "yes") * 20)))
    for more, warned in (([], True), (["--drop", "refund"], False)):
        assert main(["fit", "leaky.csv", "--target", "damaged", "--epochs", "2", "--out", "leaky.bqr", *more]) == 0
        save_model(load_model("leaky.bqr"), "again.bqr")
        capsys.readouterr()
        assert main(["predict", "again.bqr", "leaky.csv", "--out", "scored.csv"]) == 0
        assert ('Possible leak in "refund"' in capsys.readouterr().out) == warned


def test_without_reasons_their_columns_are_blank_and_the_rest_the_same(monkeypatch):
    assert main(["predict", "model.bqr", "new.csv", "--out", "with.csv"]) == 0
    monkeypatch.delattr(Network, "effects")
    assert main(["predict", "model.bqr", "new.csv", "--out", "without.csv", "--no-reasons"]) == 0
    expected = pd.read_csv("with.csv").assign(**{f"bqr_reason_{rank}": np.nan for rank in (1, 2, 3)})
    pd.testing.assert_frame_equal(pd.read_csv("without.csv"), expected)


@pytest.mark.parametrize(
    ("file", "target", "fix"),
    [
        ("date_order.csv", "left", ["--date-order", "dmy"]),
        ("time_zone.csv", "left", ["--time-zone", "UTC+09:00"]),
        ("percent_excel.xlsx", "left", []),
        ("lost_zeros.csv", "left", []),
        ("flag_spelling.csv", "left", []),
        ("header_style.csv", "left", []),
        ("score_encoding.csv", "是否流失", []),
        ("score_cp1250.csv", "Odszedł", []),
    ],
)
def test_a_reported_file_is_answered_as_its_clean_copy(data_dir, capsys, file, target, fix):
    folder, stem = data_dir / "reports", Path(file).stem
    assert main(["fit", str(folder / f"{stem}_train.csv"), "--target", target, "--epochs", "2", "--out", "m.bqr"]) == 0

    def scored(name, *flags):
        capsys.readouterr()
        assert main(["predict", "m.bqr", str(folder / name), "--out", "scored.csv", *flags]) == 0
        return pd.read_csv("scored.csv")[["bqr_probability", "bqr_decision"]]

    clean, untold = scored(f"{stem}_clean.csv"), scored(file)
    assert not fix or fix[0] in capsys.readouterr().out
    assert (untold["bqr_decision"][~np.isclose(untold["bqr_probability"], clean["bqr_probability"])] == "review").all()
    pd.testing.assert_frame_equal(scored(file, *fix), clean)


@pytest.mark.parametrize(("variable", "limit"), [("BQR_MAX_MB", "1"), ("BQR_MAX_ROWS", "10")])
def test_an_oversized_file_is_pointed_to_the_example(variable, limit, monkeypatch, capsys):
    Path("new.csv").write_bytes(as_csv(parcels(30).assign(note="x" * 40_000)))
    monkeypatch.setenv(variable, limit)
    assert main(["predict", "model.bqr", "new.csv", "--out", "scored.csv"]) == 2
    *_, example = capsys.readouterr().err.rstrip(".\n").split()
    assert (Path(__file__).parents[2] / example).is_file()


def test_an_audited_workbook():
    assert main(["predict", "model.bqr", "new.csv", "--out", "scored.xlsx", "--audit", "100%"]) == 0
    scored = pd.read_excel("scored.xlsx", engine="openpyxl")
    assert scored["bqr_audit"].tolist() == (scored["bqr_decision"] == "auto").tolist()
