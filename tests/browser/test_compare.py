"""An analyst asks whether a model beats the score in use, picks the best one, and hands it over."""

import html
import json

import pandas as pd

from bqr_core.cli import main
from bqr_core.models.file.storage import read_model
from bqr_core.records import MODELS
from tests.browser.test_handover import download, unfold, upload


def test_an_analyst_compares_with_the_current_score_and_hands_over_the_best(app, data_dir, tmp_path, capsys):
    source, new_rows = data_dir / "decisions" / "compas.csv", tmp_path / "new.csv"
    new_rows.write_bytes(b"".join(source.read_bytes().splitlines(keepends=True)[:201]))
    flags = "--target two_year_recid --current-score decile_score --costs 10 5 1 --compare --json"
    assert main(["fit", str(source), *flags.split()]) == 0
    fitted = json.loads(capsys.readouterr().out)
    entries = {entry["name"]: entry for entry in fitted["comparison"]}

    unfold(upload(app.open("data"), source), "Current score")
    app.choose("Current score", "decile_score", until="is the current score")
    app.go("Compare").choose("Goal", "Lowest cost", until="Of a review")
    verdict = next(note for note in fitted["notes"] if "the current score" in note and note.startswith("On "))
    assert verdict in app.text
    assert app.chart("auc")["data"][-1]["x"] == [entries["current"]["against_bqr"]["auc"]["difference"]]
    assert entries["current"]["auc"] < entries["bqr"]["auc"]

    best = min(["logistic", "trees", "mix"], key=lambda name: entries[name]["log_loss"])
    app.page.get_by_role("button", name=f"Use {MODELS[best]}").click()
    app.page.wait_for_url(f"**use={best}**")
    app.page.reload()
    assert MODELS[best] in app.settle().page.get_by_test_id("stSidebar").inner_text()
    assert "so it shows BQR" in app.go("Bands").text
    model, report = (download(app.go("Decide"), what, tmp_path) for what in ("model", "report"))
    assert read_model(model).scorer.name == best
    assert html.escape(verdict) in report.read_text(encoding="utf-8")

    scored = download(upload(app.go("Score"), new_rows), "scored file", tmp_path)
    assert main(["predict", str(model), str(new_rows), "--out", str(tmp_path / "again.csv")]) == 0
    assert (tmp_path / "again.csv").read_bytes() == scored.read_bytes()
    assert pd.read_csv(scored)["bqr_probability"].nunique() > 100
