"""From settings to the library's arguments: what suits a treebank's language, and saved probes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from helpers.library.anomaly.bank import Bank
from helpers.library.anomaly.conditions import CONDITIONS, ENGLISH_ONLY
from helpers.library.corpus import datasets, parser
from helpers.library.corpus.sentence import Sentence
from helpers.library.encoding.models import Model
from helpers.library.errors import InputError, require_known
from helpers.library.probing.probe import Probe, load_probe
from helpers.library.store import paths
from helpers.machinery.running.settings import FIELDS, Settings


@dataclass(frozen=True)
class Tools:
    """The parser and the judging models that know a treebank's language. The others are None."""

    settings: Settings
    english: bool
    parser: str | None
    chooser: Model | None
    judge: Model | None  # of surprisal

    @property
    def conditions(self) -> list[str]:
        """Those asked for that the language and the models allow."""
        asked = {
            "llr",
            *(require_known(c, CONDITIONS, "condition") for c in self.settings.conditions),
        }
        if not self.english:
            asked -= set(ENGLISH_ONLY)
        if not self.chooser:
            asked.discard("plausible")
        return [name for name in CONDITIONS if name in asked]

    @property
    def twinning(self) -> dict[str, Any]:
        """The keywords of `twins`."""
        s = self.settings
        return {
            "seed": s.seed,
            "model": Model(s.model, s.device),
            "chooser": self.chooser,
            "candidates": s.candidates,
            "filter_first": s.filter_first and bool(self.parser),
            "parser": s.parser,
        }


def tools_for(settings: Settings, corpus: datasets.Treebank) -> Tools:
    """The defaults know only English. A missing parser is fetched."""
    english = corpus.english

    def suits(name: str) -> bool:
        return english or getattr(settings, name) != FIELDS[name].default

    def independent(name: str) -> Model | None:
        """The probed model is no judge of its own input."""
        if not suits(name):
            return None
        other = Model(getattr(settings, name), settings.device)
        return other if other.key != Model(settings.model).key else None

    has_parser = suits("parser") and parser.install(settings.parser)
    return Tools(
        settings,
        english,
        settings.parser if has_parser else None,
        independent("chooser") if "plausible" in settings.conditions else None,
        independent("surprisal_model"),
    )


def twinnable(bank: Bank, treebank: datasets.Treebank) -> list[Sentence]:
    """The test sentences that get twins."""
    if eligible := bank.eligible(treebank.test):
        return eligible
    raise InputError(
        f"No test sentence of {treebank.name} has 5 to 50 words of which two can be replaced. "
        "Substitution needs part-of-speech tags and more text."
    )


def quotable(settings: Settings, corpus: datasets.Treebank, own: list[Sentence]) -> list[Sentence]:
    """The sentences that a page may show: the corpus's own, or the showcase."""
    return datasets.showcase() if settings.examples == "showcase" and corpus.english else own


def examples_for(
    settings: Settings, corpus: datasets.Treebank, bank: Bank, originals: list[Sentence]
) -> list[Sentence]:
    """Short sentences with twins, for a page to show."""
    short = [s for s in originals if 7 <= len(s) <= 14 and s.upos[-1] == "PUNCT"]
    own = datasets.subset(short if len(short) > 5 else originals, 40)
    return bank.eligible(quotable(settings, corpus, own)) or own


def named_probes(settings: Settings) -> list[Probe]:
    """Those of the parameter `probes`, checked against the model."""
    if not settings.probes:
        return []
    path = paths.PROBES if settings.probes == "published" else Path(settings.probes)
    files = sorted(path.glob("*.safetensors")) if path.is_dir() else [path]
    probes = [load_probe(file, model=settings.model) for file in files]
    if not any(probe.kind == "distance" for probe in probes):
        raise InputError(f"{path} holds no distance probe. A run saves its own in DIR/probes.")
    return probes


def layers_for(settings: Settings, named: list[Probe]) -> list[int]:
    """The layers to choose from on dev."""
    model = Model(settings.model)
    saved = [probe.layer for probe in named if probe.kind == "distance"]
    return sorted(map(model.check_layer, settings.layers or set(saved) or range(model.layers + 1)))
