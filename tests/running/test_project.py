"""What is handed on holds the project's own files, whatever else lies in the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile

import nbformat
import publish
import pytest
from packaging.requirements import Requirement
from support import ROOT

from helpers.machinery import project

STRAYS = """
    data/.env data/ptb/wsj.conllu docs/draft.pdf data/tasks/mine.yaml docs/notes.md
    helpers/secret.py book/live/mine.js data/results/cells/notes.txt LICENSE.ldc
""".split()
SITE = """
import sys, types
sys.path.append(sys.argv[1])
import live, reader
app = types.SimpleNamespace(outdir=sys.argv[2])
reader.write_archive(app), live.copy_scripts(app)
"""


def test_the_list_is_current():
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    assert project.LIST.read_text() == publish.tracked(), "Run `git add`, and then `make files`."


@pytest.mark.slow
def test_no_archive_holds_a_stray_file(tmp_path):
    own, source, installed = project.own_files(), tmp_path / "source", tmp_path / "installed"
    for place, file in (own | dict.fromkeys(STRAYS, ROOT / "LICENSE")).items():
        (source / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, source / place)
    build = [sys.executable, "-m", "build", "--sdist", "--wheel", "-o", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        assert {name.partition("/")[2] for name in sdist.getnames()} == {*own, "PKG-INFO"}
    wheel = zipfile.ZipFile(next(tmp_path.glob("*.whl")))
    carried = {place for place in own if not place.startswith(("tests/", "."))}
    names = [name.removeprefix("helpers/_project/") for name in wheel.namelist()]
    assert sorted(n for n in names if not re.search(r"dist-info/(?!.*ldc)", n)) == sorted(carried)
    wheel.extractall(installed)
    (installed / "helpers/_project/data/.env").touch()

    for home, expected in ((source, set(own)), (installed, carried)):
        site = home / "site"
        command = [sys.executable, "-c", SITE, source / "book/ext", site]
        subprocess.run(command, check=True, cwd=home, env=os.environ | {"PYTHONPATH": str(home)})
        names = zipfile.ZipFile(site / "colorless.zip").namelist()
        assert {name.removeprefix("colorless/") for name in names} == expected
        scripts = {file.name for file in (site / "_static/live").iterdir()}
        assert "words.js" in scripts and "mine.js" not in scripts


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_notebooks_diff_shows_its_source_only(tmp_path):
    def write(word):
        output = nbformat.v4.new_output("stream", text=f"{word} picture")
        cell = nbformat.v4.new_code_cell(f"{word} source", outputs=[output])
        nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "a.ipynb")

    def shell(command):
        return subprocess.check_output(command, shell=True, cwd=tmp_path, text=True)

    [configure] = re.findall(r"git config diff.*", (ROOT / "Makefile").read_text())
    shutil.copy(ROOT / ".gitattributes", tmp_path)
    write("old")
    shell(f"git init -q && git add . && {configure.replace('$$', '$')}")
    write("newer")
    shown = shell("git diff")
    assert "old source" in shown and "newer source" in shown and "picture" not in shown


def test_no_dependency_would_replace_what_colab_needs():
    lines = (ROOT / "tests" / "colab" / "versions.txt").read_text().splitlines()
    colab = dict(line.split("==") for line in lines if not line.startswith("#"))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = {own.name: own.specifier for own in map(Requirement, project["dependencies"])}
    assert {"torch", "pandas", "ipykernel"} <= wanted.keys() & colab and "jupyterlab" not in wanted
    assert not [name for name in wanted.keys() & colab if colab[name] not in wanted[name]]
