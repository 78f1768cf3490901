"""An analyst audits a model of ProPublica's table with no code. The page, the command and the report must agree."""

import html
import json
import re
import shlex

from bqr_core.cli import main
from tests.browser.test_handover import download, unfold, upload, words


def next_step(app, path):
    app.page.get_by_role("link", name="Next:").click()
    app.page.wait_for_url(re.compile(f"/{path}\\?"))
    return app.settle()


def test_an_analyst_protects_race_and_sees_the_gap(app, data_dir, tmp_path, monkeypatch, capsys):
    page = upload(app.open("data"), data_dir / "decisions" / "compas.csv").page
    unfold(app, "Current score").choose("Current score", "decile_score", until="is the current score")
    app.choose("Protected columns", "race", until='"race" is protected')
    assert 'learns from "sex" and "age"' in app.text

    app.go("Decide").page.get_by_role("button", name="Use the cap that can be certified").click()
    page.get_by_text("Guaranteed with probability").wait_for()
    assert 'The largest clear gap by "race"' in app.settle().text
    for _ in range(round((0.25 - float(app.link["max_error"])) / 0.005)):  # the lowest cap hardly ever answers yes
        page.get_by_role("slider").press("ArrowRight")
        app.settle()
    page.get_by_text("at most 25% of automatic answers").wait_for()
    at_first_sight = words(app.settle().text)
    yes = unfold(app, "every group alike").chart("breakdown")["data"][2]["x"]
    app.choose("Break down by", "c_charge_degree", until='by "c_charge_degree"')
    report = html.unescape(re.sub("</?span>", "", download(app, "report", tmp_path).read_text("utf-8")))

    monkeypatch.chdir(data_dir / "decisions")
    assert main([*shlex.split(re.search("<pre><code>(.*?)</code>", report)[1])[1:], "--json"]) == 0
    fitted = json.loads(capsys.readouterr().out)
    groups = {group["group"]: group for group in fitted["groups"]["race"]}
    [gap] = (gap for gap in groups["African-American"]["gaps"] if (gap["measure"], gap["over"]) == ("yes", "Caucasian"))
    shares = {name: group["yes"] / group["rows"] for name, group in groups.items()}
    told = f'{shares["African-American"]:.1%} of "African-American" and {shares["Caucasian"]:.1%} of "Caucasian"'
    assert not {"race", "decile_score"} & set(fitted["columns_used"])
    assert gap["interval"][0] > 0
    assert yes == list(shares.values())
    assert words(told) in at_first_sight
    assert told in report
    assert re.findall('<h2>The policy by "(.*?)"', report) == ["race", "c_charge_degree"]
    assert "Rows to score" in next_step(app, "score").text
