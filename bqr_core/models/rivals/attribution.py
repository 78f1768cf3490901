"""SHAP values for any model that can be in use. A rival's are of its log-odds."""

import pandas as pd

from bqr_core.errors import InputError
from bqr_core.models.attribution import NO_BACKGROUND, Attributions, Method, attribute
from bqr_core.models.network import as_network
from bqr_core.models.rivals.logistic import Logistic
from bqr_core.models.rivals.mix import Mix
from bqr_core.models.rivals.trees import BoostedTrees
from bqr_core.models.scorer import Scorer
from bqr_core.nn.devices import Device
from bqr_core.work import Work, blocking


def attribute_any(
    scorer: Scorer, frame: pd.DataFrame, *, background: pd.DataFrame | None = None, method: Method = "auto",
    seed: int = 0, device: str = "cpu",
) -> Work[Attributions]:  # fmt: skip
    """The settings are the network's, alone or in the mix. The others' values are always exact."""
    if isinstance(scorer, Logistic | BoostedTrees):
        return (yield from blocking(_exact, scorer, frame, background))
    network = scorer.network if isinstance(scorer, Mix) else as_network(scorer)
    own = yield from attribute(
        network, frame, background=background, method=method, seed=seed, device=device, log_odds=network is not scorer
    )
    if not isinstance(scorer, Mix):
        return own
    trees = yield from blocking(_exact, scorer.trees, frame, background)
    values, base = scorer.mixed(own.values, trees.values), scorer.mixed(own.base, trees.base)
    return Attributions(values, base, own.columns, own.exact, own.device)


def _exact(scorer: Logistic | BoostedTrees, frame: pd.DataFrame, background: pd.DataFrame | None) -> Attributions:
    encoder = scorer.encoder
    others = encoder.encode(encoder.made_up_rows if background is None else background)
    if not len(others):
        raise InputError(NO_BACKGROUND)
    values, base = scorer.shapley(encoder.encode(frame), others), float(scorer.log_odds(others).mean())
    return Attributions(values, base, tuple(encoder.names), True, Device("cpu"))
