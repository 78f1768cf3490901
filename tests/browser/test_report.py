"""The report, opened from disk with no network."""

import json
import shlex

import numpy as np
import pandas as pd

from bqr_core.cli import main

TARGET = "</script><img src=x onerror=alert(1)>"
GROUP = "<b>$title</b> %{x}"
CLASSES = ("<i>stays</i> & 'co'", '<a href="x">goes</a>')


def test_the_report_opens_offline_with_literal_text_and_its_command_repeats_it(browser, tmp_path, monkeypatch, capsys):
    rng = np.random.default_rng(0)
    x = rng.normal(size=600)
    outcome = np.array(CLASSES)[(3 * x + rng.logistic(size=600) > 0).astype(int)]
    table = pd.DataFrame(
        {"x": np.where(x > 2, np.nan, x), GROUP: rng.choice(["<u>a</u>", "<!--"], 600), TARGET: outcome}
    )
    table.to_csv(tmp_path / "it's <new>.csv", index=False)
    monkeypatch.chdir(tmp_path)
    question = ["it's <new>.csv", "--target", TARGET, "--positive", CLASSES[1], "--max-error", "0.15", "--seed", "3"]
    assert main(["fit", *question, "--epochs", "20", "--report", "first.html", "--json"]) == 0
    notes = json.loads(capsys.readouterr().out)["notes"]

    with browser.new_context(offline=True) as context:
        page, requests, faults = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        page.goto((tmp_path / "first.html").as_uri(), timeout=120_000)
        text, command = page.inner_text("main"), page.inner_text("pre")
        assert page.locator("figure:has(.trace)").count() == page.locator("figure").count() == 7
        assert not page.locator("main :is(img, a, b, i, u)").count()
        assert page.inner_text("h1") == page.title() == f'Predicting "{TARGET}" in it\'s <new>.csv'
        assert f"Answers by {GROUP}" in page.locator("figcaption").all_inner_texts()
        assert {"<u>a</u>", "<!--", f"Really {CLASSES[1]}"} <= set(page.locator("svg text").all_text_contents())
    assert (requests, faults) == ([(tmp_path / "first.html").as_uri()], [])
    assert any(note.startswith("Guaranteed") for note in notes)
    assert [note for note in notes if note not in text] == []

    assert main([*shlex.split(command)[1:], "--report", "second.html"]) == 0
    assert (tmp_path / "second.html").read_bytes() == (tmp_path / "first.html").read_bytes()
