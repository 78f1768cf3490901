"""A table saved in one way for training and in another for scoring gets the same answers, or a question and review."""

import io
import zipfile
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from bqr_core.analysis import Analysis
from bqr_core.data.dataset import Source
from bqr_core.data.encoding import Encoder
from bqr_core.data.reading import ReadOptions
from bqr_core.models.model import Model
from bqr_core.nn.devices import CPU
from bqr_core.nn.inputs import Inputs
from bqr_core.scoring.scored_file import score_in_memory
from bqr_core.stats.log_odds import Scores
from bqr_core.work import drain

TRAINING_ROWS = 200
TOWNS = ["Łódź", "Gdańsk", "Kraków"]
CHOICES = {
    "container": [",", ",", ";", ";", "\t", "parquet", "json", "xlsx"],
    "dates": ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"],
    "offset": ["", "", "+09:00", "in UTC"],
    "percent": ["sign", "share"],
    "flags": [("False", "True"), (0, 1), ("0.0", "1.0"), ("No", "Yes"), ("N", "Y")],
    "zeros": [True, False],
    "joint": [" ", "_", "."],
    "gap": ["", "NA", "NULL"],
    "encoding": ["utf-8", "utf-8-sig", "utf-16", "cp1250"],
}


@dataclass(frozen=True)
class Linear:
    """Every input moves the score, so no misread cell can hide."""

    encoder: Encoder
    name = "linear"

    def predict(self, frame):
        encoded = self.encoder.encode(frame)
        inputs = np.hstack([Inputs(encoded, CPU)[:].numpy(), encoded.cells()[:, encoded.n_cells :].toarray()])
        return Scores(inputs @ np.random.default_rng(0).normal(0, 0.3, inputs.shape[1]))

    def effects(self, frame):
        return np.zeros((len(frame), len(self.encoder.codes)))


def model_of(source, rows=TRAINING_ROWS):
    encoder = Encoder.fit(source.frame[:rows], source.columns)
    return Model(Linear(encoder), Analysis(), tuple(encoder.names), ("no", "yes"), reading=source.reading)


def score(model, content, time_zone=None, **options):
    result, output = drain(score_in_memory(model, content, ReadOptions(**options), time_zone))
    return result, pd.read_csv(io.BytesIO(output), keep_default_na=False)


def table(rng, new_rows):
    rows = TRAINING_ROWS + new_rows
    days = rng.integers(1, 29, rows)
    days[TRAINING_ROWS:] = rng.integers(1, rng.choice([13, 29]), new_rows)
    return pd.DataFrame(
        {
            "Monthly Fee": rng.lognormal(rng.uniform(0, 7), 0.7, rows).round(rng.integers(1, 4)),
            "Interest Rate": rng.uniform(0.1, rng.choice([3, 30, 100]), rows).round(1),
            "Auto Pay": rng.integers(2, size=rows),
            "Branch Code": rng.integers(1, 13, rows),
            "Home Town": rng.choice([*TOWNS, None], rows),
            "Joined On": pd.to_datetime({"year": 2023, "month": rng.integers(1, 13, rows), "day": days}),
            "Last Seen": pd.Timestamp("2024") + pd.to_timedelta(rng.integers(0, 200_000, rows), "min"),
        }
    )


def saved(rows, container, dates, offset, percent, flags, zeros, joint, gap, encoding):
    mark = "," if container == ";" else "."
    seen = rows["Last Seen"] - pd.Timedelta(hours=9 * (offset == "in UTC"))
    written = {
        "Interest Rate": rows["Interest Rate"].map(
            lambda rate: f"{rate}%".replace(".", mark) if percent == "sign" else round(rate / 100, 3)
        ),
        "Auto Pay": rows["Auto Pay"].map(flags.__getitem__),
        "Branch Code": rows["Branch Code"].map("{:02}".format if zeros else int),
        "Home Town": rows["Home Town"].fillna(gap),
        "Joined On": rows["Joined On"].dt.strftime(dates),
        "Last Seen": seen.dt.strftime("%Y-%m-%dT%H:%M:%S") + offset.replace("in UTC", "Z"),
    }
    rows = rows.assign(**written).rename(columns=lambda name: name.replace(" ", joint))
    if container == "parquet":
        return rows.to_parquet(index=False)
    if container == "json":
        return rows.to_json(orient="records").encode()
    if container == "xlsx":
        rows.to_excel(content := io.BytesIO(), index=False)
        return content.getvalue()
    return rows.to_csv(index=False, sep=container, decimal=mark).encode(encoding)


@pytest.mark.parametrize("seed", range(60))
def test_the_same_answers_or_a_question_and_review(seed):
    rng = np.random.default_rng(seed)
    rows = table(rng, new_rows=rng.choice([1, 3, 25]))
    first, second = ({name: each[rng.integers(len(each))] for name, each in CHOICES.items()} for _ in range(2))
    # The right reading is the reader's own, of one file that holds the training rows and then the new ones.
    together = Source.read("all", saved(rows, **first), ReadOptions())
    model, content = model_of(together), saved(rows[TRAINING_ROWS:], **second)
    right = model.predict(together.frame[TRAINING_ROWS:]).probability

    result, scored = score(model, content)
    differs = ~np.isclose(scored["bqr_probability"], right, atol=1e-6, rtol=0)
    if {first["dates"], second["dates"]} == {"%d/%m/%Y", "%m/%d/%Y"} and first["container"] == second["container"]:
        # Nothing in such a file need show the change, so it is only pointed out.
        assert not differs.any() or "--date-order" in " ".join([*result.warnings, *result.notes])
    else:
        asked = [doubt.rows for doubt in result.rows.doubts if doubt.cause in " ".join(result.warnings)]
        assert (differs <= np.any([np.zeros_like(differs), *asked], axis=0)).all()
        assert (scored["bqr_decision"][differs] == "review").all()

    # Answering the questions gives the right answers, and leaves in doubt at most the scale of a few rates.
    order = "mdy" if second["dates"].startswith("%m") else "dmy"
    decimal = "," if second["container"] == ";" else "."
    result, scored = score(model, content, "Asia/Tokyo", date_order=order, decimal=decimal)
    if result.rows.doubts:
        assert len(scored) < 25
        assert [doubt.column[:8] for doubt in result.rows.doubts] == ["Interest"]
    else:
        np.testing.assert_allclose(scored["bqr_probability"], right, atol=1e-6)


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("rows.csv", content)
    return packed.getvalue()


@pytest.mark.parametrize("pack", [bytes, zipped])
@pytest.mark.parametrize("remembered", [True, False])
@pytest.mark.parametrize(
    ("encoding", "name", "levels"),
    [
        ("cp1250", "town", TOWNS),
        ("gb18030", "城市", ["广州", "成都", "北京"]),
        ("cp1254", "Şehir", ["Ağrı", "Muş", "İzmir"]),
        ("cp1251", "town", ["Уфа", "Омск", "Тула"]),
        ("mac-roman", "town", ["Köln", "Zürich", "Genève"]),
    ],
)
def test_one_row_is_read_in_the_encoding_that_gives_known_words(encoding, name, levels, remembered, pack):
    rows = pd.DataFrame({name: levels * 20, "fee": np.arange(60) / 2})
    source = Source.read("all", rows.to_csv(index=False).encode(encoding), ReadOptions(encoding=encoding))
    model = model_of(source if remembered else replace(source, reading=ReadOptions()))
    _, scored = score(model, pack(rows[:1].to_csv(index=False).encode(encoding)))
    assert scored.loc[0, [name, "bqr_decision"]].tolist() == [levels[0], "auto"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1250"])
def test_a_training_file_that_was_read_in_the_wrong_code_page_still_matches(encoding):
    rows = pd.DataFrame({"Miejscowość": TOWNS * 20, "Kwota": [f"{fee} zł" for fee in range(60)], "Imię": "Michał"})
    source = Source.read("all", rows.to_csv(index=False).encode("cp1250"), ReadOptions(encoding="cp1252"))
    model = model_of(source)
    result, scored = score(model, rows[:3].to_csv(index=False).encode(encoding), encoding=encoding)
    np.testing.assert_allclose(result.probability, model.predict(source.frame[:3]).probability, atol=1e-6)
    assert scored[list(rows)].equals(rows[:3])
    assert not result.unfamiliar
    assert "seems to have been cp1250" in result.notes[0]


def test_a_training_file_that_was_read_rightly_garbles_nothing():
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(["été", "café", "très", "bon", "pas", "un"], 9)) for _ in range(200)]
    rows = pd.DataFrame({"remark": texts, "fee": np.arange(200) / 2})
    model = model_of(Source.read("all", rows.to_csv(index=False).encode("cp1252"), ReadOptions()))
    result, _ = score(model, "remark,fee\ncafé où père,3\n".encode())
    assert (result.rows.typed["remark"][0], result.notes) == ("café où père", ())


def test_free_text_tells_its_encoding_or_goes_to_review():
    rng = np.random.default_rng(0)
    words = ["żółć", "gęś", "łąka", "jest", "bardzo", "dobra", "nie", "mała"]
    rows = pd.DataFrame({"remark": [" ".join(rng.choice(words, 9)) for _ in range(200)], "fee": np.arange(200) / 2})
    model = model_of(Source.read("all", rows.to_csv(index=False).encode(), ReadOptions()))
    _, scored = score(model, "remark,fee\nmała gęś,3\n".encode("cp1250"))
    assert scored.loc[0, ["remark", "bqr_decision"]].tolist() == ["mała gęś", "auto"]
    result, scored = score(model, "remark,fee\nźle,3\ndobra,4\n".encode("cp1250"))
    assert scored["bqr_decision"].tolist() == ["review", "auto"]
    assert "--encoding" in result.warnings[0]


def test_a_parquet_file_keeps_the_clock_of_its_time_zone():
    rows = table(np.random.default_rng(0), 0)[["Last Seen", "Monthly Fee"]]
    model = model_of(Source.of("all", rows))
    result, _ = score(model, rows.assign(**{"Last Seen": rows["Last Seen"].dt.tz_localize("Asia/Tokyo")}).to_parquet())
    assert (result.rows.typed["Last Seen"] == rows["Last Seen"]).all()
    assert result.unfamiliar == len(rows)
