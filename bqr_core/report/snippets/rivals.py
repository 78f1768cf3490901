"""Snippets for the models that the library cannot fit. They run the command, which can."""

import shlex

from bqr_core.analysis import Analysis
from bqr_core.records import MODELS
from bqr_core.report.command import repeat_command
from bqr_core.report.snippets.source import block, comment, enclosed, literal


def fitted_rival(analysis: Analysis) -> str:
    """Defines ``model``."""
    return block(
        comment(f"BQRClassifier fits only BQR. The command fits {MODELS[analysis.recipe.model]} on the same rows."),
        _command(repeat_command(analysis)),
        "with tempfile.TemporaryDirectory() as folder:",
        '    subprocess.run([*command, "--out", f"{folder}/model.bqr"], check=True, stdout=subprocess.DEVNULL)',
        '    model = load_model(f"{folder}/model.bqr")',
    )


def comparison(analysis: Analysis) -> str:
    return block(
        "# The library fits only BQR. The command fits the others too, on the same rows.",
        _command(repeat_command(analysis, compare=True)),
        'result = json.loads(subprocess.check_output([*command, "--json"]))',
        'print(pd.DataFrame(result["comparison"]).drop(columns=["against_bqr", "against_current"]).to_string())',
    )


def _command(line: str) -> str:
    return enclosed("command = [", map(literal, shlex.split(line)), "]")
