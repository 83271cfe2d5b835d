from pathlib import Path
from types import SimpleNamespace

import pytest

from helpers.library.corpus import parser
from helpers.library.errors import UnavailableError

MISSING = "xx_invented_sm"


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """The installers that were started. None really runs."""
    started = []

    def fail(command, **_):
        started.append(command)
        return SimpleNamespace(returncode=1)

    monkeypatch.setenv("COLORLESS_CACHE", str(tmp_path))
    monkeypatch.setattr(parser, "subprocess", SimpleNamespace(run=fail))
    monkeypatch.setattr(parser.shutil, "which", lambda name: name)
    return started


def test_looking_starts_no_installer(commands):
    assert not parser.is_installed(MISSING)
    with pytest.raises(UnavailableError, match="not installed"):
        parser.identity(MISSING)
    assert not parser.install("not a name") and not parser.install("")
    assert commands == []


def test_parsing_tries_to_install_and_says_so(commands, capsys):
    with pytest.raises(UnavailableError, match=MISSING):
        parser.parse([["Go"]], MISSING)
    assert [command[1] for command in commands] == ["create", "-m"]
    assert capsys.readouterr().err.count(MISSING) == 2


def test_a_model_is_fetched_once(commands, monkeypatch):
    def conda(*command):
        commands.append(command)
        (folder := Path(command[command.index("-p") + 1]) / "model").mkdir(parents=True)
        (folder / "config.cfg").touch()
        return True

    monkeypatch.setattr(parser, "_run", conda)
    assert parser.install(MISSING) and parser.install(MISSING) and parser.is_installed(MISSING)
    assert len(commands) == 1
