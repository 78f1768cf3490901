"""Binary Quantile Regression: yes/no classifiers that say how sure they are.

Only the names in ``__all__`` are public. They load on first use, so importing the package is instant.
"""

import importlib as _importlib
import typing as _typing

_HOMES = {
    "BQRClassifier": "models.classifier",
    "InputError": "errors",
    "LipschitzLR": "nn.lipschitz",
    "PILBoostClassifier": "models.boosting.pilboost",
    "alpha_loss": "nn.losses",
    "bqr_loss": "nn.losses",
    "certify": "stats.policies.certification",
    "confidence_score": "stats.heads",
    "crossing_penalty": "nn.losses",
    "explain": "models.explanation",
    "load_model": "models.file.storage",
    "make_dataset": "data.synthetic",
    "read_table": "data.reading",
    "retention_curve": "stats.retention",
    "save_model": "models.file.storage",
    "score_rows": "scoring.library",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> _typing.Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
