import numpy as np
import pandas as pd
import pytest

from bqr_core import InputError
from bqr_core.data.codes import LevelCode
from bqr_core.data.columns import Column, judge
from bqr_core.data.encoding import Encoder
from bqr_core.nn.devices import CPU
from bqr_core.nn.inputs import Inputs

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "amount": np.where(RNG.random(900) < 0.1, np.nan, RNG.lognormal(size=900)),
        "plan": RNG.choice(["Basic", "Plus", "Gold", None], 900),
        "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(RNG.integers(1000, size=900), unit="D"),
        "note": [" ".join(RNG.choice([f"word{n}" for n in range(60)], 8)) for _ in range(900)],
    }
)
ENCODER = Encoder.fit(FRAME, judge(FRAME))


def dense(frame, encoder=ENCODER):
    encoded = encoder.encode(frame)
    return np.hstack([Inputs(encoded, CPU)[:].numpy(), encoded.cells()[:, encoded.n_cells :].toarray()])


@pytest.mark.parametrize("name", FRAME.columns)
def test_a_column_moves_only_its_own_inputs(name):
    changed = dense(FRAME.assign(**{name: FRAME[name].to_numpy()[::-1]})) != dense(FRAME)
    assert set(ENCODER.owners[changed.any(axis=0)]) == {ENCODER.names.index(name)}


def test_a_row_is_encoded_the_same_alone_and_in_any_column_order():
    for row in range(5):
        np.testing.assert_array_equal(dense(FRAME.iloc[[row], ::-1].assign(extra=1))[0], dense(FRAME)[row])


def test_spellings_of_a_level_agree_and_gaps_and_unseen_levels_differ():
    rows = dense(FRAME.iloc[[0] * 5].assign(plan=["Gold", " gold", "Plus", None, "Platinum"]))
    np.testing.assert_array_equal(rows[0], rows[1])
    assert len(np.unique(rows, axis=0)) == 4


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_units_do_not_matter_however_extreme(scale):
    columns, frame = [Column("amount", "numeric")], FRAME[["amount"]]
    scaled = dense(frame * scale, Encoder.fit(frame * scale, columns))
    np.testing.assert_allclose(scaled, dense(frame, Encoder.fit(frame, columns)), atol=1e-3)


def test_one_wild_cell_does_not_flatten_the_others():
    frame = pd.DataFrame({"x": [*np.linspace(0, 1, 50), 1e200]})
    assert Encoder.fit(frame, [Column("x", "numeric")]).encode(frame).numbers[:50].std() > 0.7


def test_very_many_levels_each_get_a_sparse_cell():
    frame = pd.DataFrame({"shop": [f"s{n % 3000}" for n in range(9000)]})
    encoder = Encoder.fit(frame, [Column("shop", "categorical")])
    cells = encoder.encode(frame).sparse
    assert (encoder.width, cells.nnz, encoder.notes) == (0, 9000, ())
    assert cells.sum(axis=0).tolist() == [3] * 3000


def test_many_small_categories_stay_narrow_and_the_smallest_stay_dense():
    frame = pd.DataFrame({f"c{n}": np.arange(200) % (2 if n % 10 == 9 else 20) for n in range(100)}).astype(str)
    encoder = Encoder.fit(frame, [Column(name, "categorical") for name in frame])
    assert (encoder.width, encoder.n_sparse) == (10 * 2, 90 * 20)


def test_pooled_levels_get_a_note(monkeypatch):
    monkeypatch.setattr("bqr_core.data.codes.levels.MOST_LEVELS", 8)
    frame = pd.DataFrame({"shop": np.arange(100) % 10, "till": np.maximum(np.arange(100), 97), "day": 1}).astype(str)
    (note,) = Encoder.fit(frame, [Column(name, "categorical") for name in frame]).notes
    assert note.startswith('The 2 rarest levels of "shop", in 20% of the training rows, are pooled')
    assert '"till"' in note
    assert '"day"' not in note


def test_trees_get_as_many_levels_as_a_byte_holds_and_gaps_apart():
    values = pd.Series([*[f"s{n % 400}" for n in range(1200)], None], dtype="category")
    code = LevelCode.fit(Column("shop", "categorical"), values, 0)
    ((bins, _),) = code.bins(code.read(values), np.empty(0))
    assert len(set(bins.astype(np.uint8))) == len(set(bins)) == 128 + 2
    assert bins[-1] not in bins[:-1]


def test_made_up_rows_are_like_the_data_and_nobodys():
    rows = ENCODER.made_up_rows
    assert rows.amount.median() == pytest.approx(FRAME.amount.median(), rel=0.15)
    assert rows.opened.between(FRAME.opened.min(), FRAME.opened.max()).all()
    assert set(rows.plan.dropna()) == {"Basic", "Plus", "Gold"}
    assert not rows.note.isin(FRAME.note).any()


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match='needs "plan"'):
        ENCODER.encode(FRAME.drop(columns="plan"))


def test_turkish_capitals_are_one_level_unless_a_model_has_learnt_them_apart():
    column, cells = Column("il", "categorical"), pd.DataFrame({"il": ["Aydın", "AYDIN", "İzmir", "İZMİR", "izmir"] * 3})
    assert len(Encoder.fit(cells, [column])["il"].levels) == 2
    apart = Encoder((LevelCode(column, ("Aydın", "AYDIN"), (0.6, 0.4), 2, 0.0),))
    assert apart.encode(cells[:2]).hot.ravel().tolist() == [0, 1]
