"""What is kept for good. Add to these lists freely; to change or remove an entry breaks someone's code or link."""

import argparse
import ast
import inspect
import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qsl

import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

import bqr_core
from app import MENU
from bqr_core.cli import build_parser, main
from bqr_core.data.columns import KINDS
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.samples import load_sample, samples
from bqr_core.records import Recipe
from bqr_core.studies.lessons.findings import SHAPES
from bqr_core.studies.suspects import find_suspects
from bqr_core.work import drain
from bqr_ui.data import QUESTION_PARAMETERS
from bqr_ui.link import PARAMETERS
from bqr_ui.policy import AMOUNT_GOALS
from bqr_ui.recipe import SETTINGS
from tests.pages.conftest import open_page  # noqa: F401

ROOT = Path(__file__).parents[1]

# A default that is shown as ... may be tuned; the others are part of the meaning of a call.
SIGNATURES = {
    "BQRClassifier": "*, alpha=1.0, levels=..., hidden_layer_sizes=..., n_members=..., learning_rate='auto', "
    "max_epochs=..., crossing_weight=1.0, device='auto', random_state=None, text='words', pictures='pixels'",
    "PILBoostClassifier": "*, alpha=2.0, n_estimators=..., learning_rate='auto', max_depth=3, random_state=None",
    "bqr_loss": "quantiles, y, *, levels, alpha=1.0, reduction='mean'",
    "crossing_penalty": "quantiles",
    "alpha_loss": "logits, y, *, alpha, reduction='mean'",
    "LipschitzLR": "optimizer, last_layer, *, levels, max_lr=...",
    "confidence_score": "quantiles, *, levels",
    "retention_curve": "y_true, y_pred, confidence",
    "certify": "y_true, y_pred, confidence, *, max_error, failure_probability=0.1, pilot=None",
    "explain": "model, X, *, background=None, method='auto', random_state=None",
    "make_dataset": "name, *, n_rows=5000, random_state=None",
    "read_table": "path, *, sheet=None, header_row=None, separator=None, encoding=None, decimal=None, "
    "date_order=None, kinds=None, missing=None, missing_in=None, not_missing=None",
    "save_model": "model, path",
    "load_model": "path",
    "score_rows": "model, X, *, reasons=True",
}
TUNED = {"levels", "hidden_layer_sizes", "n_members", "max_epochs", "n_estimators", "max_lr"}
METHODS = {
    "BQRClassifier": {
        "fit": "self, X, y, sample_weight=None",
        "predict": "self, X",
        "predict_proba": "self, X",
        "predict_confidence": "self, X",
        "predict_latent_mean": "self, X",
        "predict_quantiles": "self, X, *, pooled=False",
        "predict_interval": "self, X, *, mass=0.8, pooled=False",
    },
    "PILBoostClassifier": {
        "fit": "self, X, y",
        "predict": "self, X",
        "predict_proba": "self, X",
        "decision_function": "self, X",
    },
}
FITTED = {
    "BQRClassifier": "classes_ levels_ alpha_ noise_rate_ n_features_in_ feature_names_in_",
    "PILBoostClassifier": "classes_ n_features_in_ feature_names_in_",
}

READING = "--sheet --header-row --separator --encoding --decimal --date-order --missing --missing-in --not-missing"
COMMANDS = {
    "app": ("", "--port --address --samples"),
    "inspect": ("FILE", f"--json --kind {READING}"),
    "fit": (
        "FILE",
        "--sample --rows --data-seed --target --positive --threshold --drop --split-by --max-error --max-missed "
        "--max-false-alarms --costs --capacity --out --report --json --alpha --seed --device --levels --layers "
        f"--members --epochs --rate --crossing --kind {READING} --current-score --protect --amount --weight "
        "--cost-shares --max-missed-amount --in-each-group --model --compare --like --refit --thresholds-only --text "
        "--pictures",
    ),
    "predict": ("MODEL FILE", f"--out --json --no-reasons --time-zone --audit {READING}"),
    "check": (
        "MODEL FILE",
        f"--target --outcomes --key --by --against --out --report --json --time-zone {READING}",
    ),
}
SCORED = "probability prediction confidence decision reason_1 reason_2 reason_3 warning less_likely"

PAGES = (
    "home playground lessons data train bands confidence noise explain what_if decide learning_rates score compare "
    "monitor"
)
SAMPLES = "d1 d2 d3 d4 d5 d6 xd6 business breast_cancer diabetes drawing digits"
# Under each view, the parameters that it checks: their slugs, or the ends of their range.
LINKS = {
    "data": {"data": f"{SAMPLES} upload", "rows": (200, 1000000), "data_seed": (0, 999999)},
    "train": {
        "levels": "3 5 9 19",
        "layers": "8 32 32-16 32-32 64-32 64-32-16-8 64-64 100-50 128-128",
        "rate": "auto 0.0003 0.001 0.003 0.01 0.03 0.1 lalr",
        "crossing": (0, 10),
        "alpha": "auto 0.5 1 1.5 2 3 4 6 8",
        "seed": (0, 999999),
        "device": "auto cpu cuda mps",
        "text": "words pretrained paraphrase-multilingual-MiniLM-L12-v2",
    },
    "train?data=digits": {"pictures": "pixels pretrained"},
    "playground": {"noise_shape": "normal uniform skewed", "noise_size": (0.02, 0.8)},
    "data?rows=200": {"members": (1, 10), "epochs": (1, 500)},
    "bands": {"bands": "pooled calibrated heads cuts"},
    "bands?data=d2&bands=cuts": {"cuts": (1, 31)},
    "confidence": {"delta": (0, 0.5), "roc": "above bins", "trust": "0 1"},
    "noise": {
        "lab": "untwist theory labels scores losses boosting",
        "twist": "symmetric by_class features insider",
        "noise": (0, 45),
        "no_noise": (0, 45),
        "cell_noise": (0, 100),
        "tilt": (0.5, 12),
        "grid": "0 1",
    },
    "noise?data=d2&lab=theory": {"chance": (0, 100), "gamma": (0, 10)},
    "noise?lab=labels": {"planted": (0, 45)},
    "explain?data=breast_cancer": {"explained": (1, 200), "more_columns": "0 1"},
    "what_if": {
        "what_if": "answer changes sweep map all_rows score saved",
        "model": "trained upload",
        "case": "unsure wrong row typical",
        "case_rank": (1, 1000),
    },
    "what_if?what_if=all_rows": {"shift": "add percent set"},
    "confidence?rows=200": {"use": "bqr logistic trees mix"},
    "score": {"score": "file saved"},
    "monitor": {"monitor": "promise against"},
    "decide": {"goal": "error missed false_alarms both costs capacity", "max_error": (0.005, 0.5)},
    "decide?goal=both": {"max_missed": (0.005, 0.5), "max_false_alarms": (0.005, 0.5)},
    "decide?goal=costs": {
        "miss_cost": (0, 10**9),
        "false_alarm_cost": (0, 10**9),
        "review_cost": (0, 10**9),
        "capacity": (0, 1),
    },
    "decide?amount=Age": {"goal": "error missed false_alarms both costs capacity missed_amount"},
    "decide?amount=Age&goal=costs": {"miss_share": (0, 1), "false_alarm_share": (0, 1)},
    "decide?amount=Age&goal=missed_amount&protect=Plan": {"max_missed_amount": (0.005, 0.5), "in_each_group": "0 1"},
    "learning_rates?data=d2&race_epochs=10": {"race_accuracy": (0.5, 1), "race_rows": "held_out training"},
    "learning_rates?data=d2": {"race_epochs": "10 100 1000"},
    "lessons": {"lesson": "labels quantiles confidence noise explain policy calibration little_data shift"},
    "lessons?lesson=calibration": {"stated": "10 20 30 40 50 60 70 80 90", "present": "0 1"},
    "lessons?lesson=little_data": {"seen": "30 100 300 1000 3000"},
    "lessons?lesson=shift": {"month": (1, 24), "lured": (0, 10)},
    "lessons?lesson=labels": {"grades": "2 4 8 16"},
    "lessons?lesson=quantiles": {"training": "1 3 end", "penalty": "0 0.01 1"},
}
# These hold a sample's own column names and values.
FREE_TEXT = "target positive threshold drop split_by column second_column case_id edits locked shift_column shift_value"
FREE_TEXT += " drawing explained_id current_score protect amount weight"
FREE_TEXT += " join"  # a class's code


def spelt(function):
    """A signature without its annotations."""
    parameters = [
        one.replace(
            annotation=one.empty, default=... if name in TUNED and one.default is not one.empty else one.default
        )
        for name, one in inspect.signature(function).parameters.items()
    ]
    return str(inspect.Signature(parameters))[1:-1].replace("Ellipsis", "...")


def public(names):
    return {name for name in names if not name.startswith("_")}


def test_exported_names_and_signatures():
    assert sorted(bqr_core.__all__) == sorted([*SIGNATURES, "InputError"])
    assert {name: spelt(getattr(bqr_core, name)) for name in SIGNATURES} == SIGNATURES
    assert issubclass(bqr_core.InputError, ValueError)


def test_the_names_load_lazily():
    code = "import sys, bqr_core; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True)
    assert not {"torch", "pandas", "sklearn", "streamlit"} & set(loaded.stdout.split())


@pytest.mark.parametrize("name", METHODS)
def test_estimators(name):
    kind = getattr(bqr_core, name)
    own = public(dir(kind)) - {*dir(BaseEstimator), *dir(ClassifierMixin), "set_score_request"}
    own -= {"set_predict_request", "set_fit_request"}  # scikit-learn adds these for its metadata routing
    assert {method: spelt(getattr(kind, method)) for method in own} == METHODS[name]

    quick = {"max_epochs": 1, "n_members": 1} if name == "BQRClassifier" else {"n_estimators": 2}
    model = kind(**quick).fit(*bqr_core.make_dataset("business", n_rows=100, random_state=0))
    assert public(vars(model)) - set(model.get_params()) == set(FITTED[name].split())


def test_results():
    outcomes = ([0, 1], [0, 1], [0.1, 0.2])
    assert list(bqr_core.retention_curve(*outcomes)) == ["confidence", "retention", "error", "kept", "wrong"]
    certificate = "threshold max_error failure_probability n_rows n_kept n_errors retention"
    assert public(dir(bqr_core.certify(*outcomes, max_error=0.1))) == set(certificate.split())


def test_the_kinds_of_column():
    assert set(KINDS) == {"numeric", "categorical", "date", "text", "identifier", "constant"}


def test_commands_and_flags():
    (commands,) = (action for action in build_parser()._actions if isinstance(action, argparse._SubParsersAction))
    found = {
        name: (
            [action.metavar for action in parser._actions if not action.option_strings],
            {flag for action in parser._actions for flag in action.option_strings} - {"-h", "--help"},
        )
        for name, parser in commands.choices.items()
    }
    assert found == {name: (files.split(), set(flags.split())) for name, (files, flags) in COMMANDS.items()}


def test_json_keys_and_output_columns(tmp_path, monkeypatch, capsys):
    def bqr(line):
        assert main([*line.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    def keys(value):
        return " ".join(sorted(value))

    monkeypatch.chdir(tmp_path)
    X, y = bqr_core.make_dataset("business", n_rows=300, random_state=0)
    table = X.assign(Joined=pd.date_range("2024-01-01", periods=300), left=y)
    table.to_csv("rows.csv", index=False)

    inspected = bqr("inspect rows.csv")
    assert keys(inspected) == "columns notes rows"
    assert {column["kind"]: keys(column) for column in inspected["columns"]} == {
        "numeric": "distinct kind max mean median min missing name",
        "date": "distinct kind max min missing name",
        "categorical": "distinct kind levels missing name",
        "identifier": "distinct examples kind missing name",
    }

    fitted = bqr("fit rows.csv --target left --max-error 0.4 --members 2 --out model.bqr")
    assert keys(fitted) == (
        "bands classes columns_used comparison groups held_out leaks model notes policy positives rows_used weak_spots"
    )
    assert fitted["bands"] is None
    assert keys(bqr("fit --sample diabetes --epochs 1 --members 1")["bands"]) == "coverage_error holds"
    assert keys(fitted["held_out"]) == (
        "accuracy accuracy_interval auc auc_interval log_loss log_loss_interval positives rows"
    )
    assert keys(fitted["policy"]) == "goal held_out no_below standing yes_above"
    assert keys(fitted["policy"]["held_out"]) == "decided false_alarms missed reviewed rows unfamiliar"
    assert keys(fitted["policy"]["goal"]) == (
        "capacity false_alarm_cost max_error max_false_alarms max_missed miss_cost review_cost"
    )

    compared = bqr("fit rows.csv --target left --max-error 0.4 --epochs 1 --members 1 --compare")["comparison"]
    assert [entry["name"] for entry in compared] == ["bqr", "logistic", "trees", "mix"]
    assert keys(compared[1]) == (
        "against_bqr against_current auc calibration_error decided log_loss name recommended standing"
    )
    assert keys(compared[1]["against_bqr"]["auc"]) == "difference interval verdict"

    predicted = bqr("predict model.bqr rows.csv --out scored.csv")
    assert keys(predicted) == "decisions notes rows unfamiliar"
    assert keys(predicted["decisions"]) == "no review yes"
    scored = pd.read_csv("scored.csv")
    assert list(scored) == [*table, *(f"bqr_{name}" for name in SCORED.split())]
    assert set(scored["bqr_decision"]) <= {"auto", "review"}

    X, y = bqr_core.make_dataset("business", n_rows=200, random_state=1)
    X.assign(Joined=pd.date_range("2025-01-01", periods=200), left=y).to_csv("later.csv", index=False)
    checked = bqr("check model.bqr later.csv --against model.bqr --out changed.csv")
    assert keys(checked) == (
        "against base_rate caps cost decided drifted error expected_error groups keys missing_outcomes notes periods "
        "rows seen shown_by since status verdict weak_spots wrong"
    )
    assert keys(checked["periods"][0]) == "column interval measure period rows value"
    assert keys(checked["against"]) == "changed differences moves notes rows seen verdict"
    assert keys(checked["against"]["differences"]["auc"]) == "against interval model value"
    added = ("answer", "answer_against", "probability", "probability_against", "outcome")
    assert list(pd.read_csv("changed.csv")) == [*table, *(f"bqr_{name}" for name in added)]


def test_json_keys_and_output_columns_with_an_amount(tmp_path, capsys):
    model, rows, scored = (str(tmp_path / name) for name in ("model.bqr", "rows.csv", "scored.csv"))
    flags = "--sample business --rows 300 --epochs 1 --members 1 --amount Age --costs 1 1 1 --cost-shares 0.5 0.1"
    assert main(["fit", *flags.split(), "--json", "--out", model]) == 0
    policy = json.loads(capsys.readouterr().out)["policy"]
    assert " ".join(sorted(policy)) == "cost goal held_out missed_amount no_below review_above standing yes_above"
    assert " ".join(policy["cost"]) == "mean mean_interval review_nothing review_nothing_interval review_everything"
    assert " ".join(policy["missed_amount"]) == "of share share_interval review_nothing review_nothing_interval"
    bqr_core.make_dataset("business", n_rows=5, random_state=0)[0].to_csv(rows, index=False)
    assert main(["predict", model, rows, "--out", scored]) == 0
    assert list(pd.read_csv(scored))[-2:] == ["bqr_less_likely", "bqr_expected_loss"]


def test_the_columns_of_the_suspect_labels():
    found = drain(find_suspects(load_sample("d1", 200), Recipe(max_epochs=1), planted_share=0.1))
    added = [f"bqr_{name}" for name in ("rank", "row", "label", "prediction", "probability", "planted")]
    assert list(found.table()) == [*added, "x", "y"]


def test_the_column_that_keeps_corrected_labels_from_flattering():
    table = pd.DataFrame({"x": range(8), "y": [0, 1] * 4, "bqr_recorded_y": [1, 1] + [0, 1] * 3}).astype(float)
    assert build_dataset(Source.of("table", table.assign(x=table["x"] ** 0.5)), Choice(target="y")).corrected == [0]


def test_environment_variables():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("bqr_*/**/*.py"))
    assert set(re.findall(r'"BQR_(\w+)"', source)) == {
        "SAMPLES_DIR", "MAX_MB", "MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_PICTURES", "MAX_MEGAPIXELS",
        "TEXT_ENCODERS", "PICTURE_ENCODERS",
    }  # fmt: skip


def test_page_paths_and_samples():
    assert sorted(path for section in MENU.values() for path, _, _ in section) == sorted(PAGES.split())
    assert list(samples()) == SAMPLES.split()


def test_no_link_parameter_is_left_unpinned():
    """Found in the source, by the calls that read one: a page draws only some of its controls at a time."""
    first = {"link.get", "link.number", "link.slug", "choices.get", "choices.json", "self.json"}
    second = {f"{module}.{name}" for module in ("ui", "controls") for name in ("slider", "number", "toggle", "choice")}
    second |= {"percent_slider", "choices.column"}
    found = {*QUESTION_PARAMETERS, *(setting.name for setting in SETTINGS.values())}
    found |= {setting.name for _, settings in AMOUNT_GOALS.values() for setting in settings}
    for path in [*(ROOT / "pages").glob("*.py"), *(ROOT / "bqr_ui").rglob("*.py")]:
        for call in (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)):
            callee = ast.unparse(call.func).replace("ui.link", "link").removeprefix("noise_controls.")
            names = call.args[:1] if callee in first else call.args[1:2] if callee in second else []
            found |= {name.value for name in names if isinstance(name, ast.Constant)}
    assert found == PARAMETERS == {*FREE_TEXT.split(), *(name for parameters in LINKS.values() for name in parameters)}


@pytest.mark.parametrize("view", LINKS)
def test_link_values(open_page, view):  # noqa: F811
    """A page answers nonsense with a notice that lists all that it would take."""
    path, _, link = view.partition("?")
    quick = {"data": "business", "rows": 200, "members": 1, "epochs": 1, "layers": 8}
    page = open_page(path, **quick | dict(parse_qsl(link)) | dict.fromkeys(LINKS[view], "nonsense"))
    if link.startswith("lesson="):  # a lesson's controls come after the prediction
        page.radio[0].set_value(SHAPES[link.removeprefix("lesson=")].outcomes[0]).run()
        page.button[0].click().run()
    notices = " ".join(warning.value for warning in page.warning).replace("` ", "").replace(" `", "")
    for name, values in LINKS[view].items():
        allowed = notices.split(f"for {name}=nonsense, but that must be ")[1].split(". The default")[0]
        if isinstance(values, tuple):
            assert allowed.endswith(f"number from {values[0]} to {values[1]}")
        else:
            assert set(allowed.removeprefix("one of ").split(", ")) == set(values.split())
