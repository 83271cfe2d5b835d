"""`colorless report`: chapter 17 on a user's models."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat

from helpers.library.encoding import loading
from helpers.library.encoding.models import Model
from helpers.library.pictures import names
from helpers.machinery.running import mailed, runner
from helpers.machinery.running.settings import resolve

# Pairs of each paradigm. A masked model takes a pass for every piece, and a decoder one in all.
MASKED, DECODER = 8, 60


def _loaded(name: str, dtype: str) -> Model:
    """Loading is the one sure test. The weights are let go, since the kernel needs the memory."""
    model = Model(name, "cpu", dtype=dtype)
    model.tokenizer, model.encoder()  # noqa: B018
    loading.weights.cache_clear()
    return model


def run(given: Mapping[str, Any]) -> None:
    given = {"profile": "paper", **given}
    settings, published = resolve(given), resolve({"profile": "paper"}).report_models
    listed = {own: name for name, own in names.short(published).items() if not Path(own).exists()}
    rivals = [listed.get(name, name) for name in settings.report_against]
    others = [name for name in rivals if name not in published]
    models = [_loaded(name, settings.dtype) for name in [*settings.report_models, *others]]
    is_stored = settings.reuse and settings.dtype == "float32"
    new = [model for model in models if not (is_stored and model.name in published)]
    size = min((MASKED if m.is_masked else DECODER for m in new), default=settings.report_items)
    about = f"report {models[0].label} {Path(given.get('report_language', '')).stem}"
    place = "-".join(re.findall(r"\w+", about))
    usual = {"report_items": size, "out": Path("runs") / place}

    folder = runner.run(["17"], usual | given | {"report_against": rivals}, book=False, front=False)
    notebook = nbformat.read(folder.notebooks / "17_report.ipynb", 4)
    print(f"\n{mailed.summary(notebook)}\n\nThe report is at {folder.path / mailed.FILE}")
    print(f"Its numbers are in {folder.table('report')}, and its charts in {folder.figures}")
