import os
import tomllib

import pytest
from streamlit import config

from bqr_core.cli import main
from bqr_core.data.paths import app_folder


def test_flags_reach_streamlit(monkeypatch, tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("Bring a laptop.")
    started = []
    monkeypatch.setattr(os, "execve", lambda _, command, env: started.append((command, env)))
    monkeypatch.setattr("subprocess.call", lambda command, env: started.append((command, env)))
    monkeypatch.chdir(tmp_path)
    main(["app", "--port", "9000", "--address", "::1", "--samples", "."])
    command, environment = started[0]
    assert command[-3:] == [str(app_folder() / "app.py"), "--server.port=9000", "--server.address=::1"]
    assert environment["BQR_SAMPLES_DIR"] == str(tmp_path.resolve())
    assert "notes.txt" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "cause"), [(["--port", "70000"], "65535"), (["--samples", "absent"], "not a folder")]
)
def test_bad_flags_are_one_line(capsys, flags, cause):
    assert main(["app", *flags]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line


def settings(table, prefix=""):
    for name, value in table.items():
        yield from settings(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]


def test_streamlit_still_knows_every_setting_and_they_keep_the_app_private():
    ours = dict(settings(tomllib.loads((app_folder() / ".streamlit" / "config.toml").read_text())))
    assert "runner.postScriptGC" in ours
    assert set(ours) <= set(config._config_options_template)
    assert (ours["server.address"], ours["browser.gatherUsageStats"]) == ("127.0.0.1", False)
    assert ours["client.showErrorDetails"] == "none"
