"""Ask what a language model knows about grammar. The code behind Colorless Green Probes.

    tree = helpers.parse("The keys to the cabinet are on the table.")
    helpers.ask("Ich gebe dem Hund einen Knochen.", "Hund", "case", language="de")

The names in ``__all__`` are the public interface. They load on first use, so that the command
line starts without torch.
"""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

_HOMES = {
    "InputError": "library.errors",
    "Judges": "library.anomaly.judges",
    "Model": "library.encoding.models",
    "Sentence": "library.corpus.sentence",
    "accuracy": "library.intervals",
    "agreement_pairs": "library.behaviour.pairing",
    "ask": "library.prompting.asking",
    "compare": "library.anomaly.edges",
    "direction": "library.behaviour.directions",
    "draw": "library.probing.parsing",
    "drop": "library.anomaly.edges",
    "evaluate": "library.prompting.evaluation",
    "fit_probe": "library.probing.fitting",
    "gap": "library.regression",
    "interchanges": "library.behaviour.sources",
    "interval": "library.intervals",
    "llr": "library.anomaly.association",
    "load_language": "library.behaviour.language",
    "load_probe": "library.probing.probe",
    "load_probes": "library.probing.fitting",
    "load_task": "library.prompting.evaluation",
    "load_treebank": "library.corpus.datasets",
    "mean_accuracy": "library.prompting.scores",
    "parse": "library.probing.parsing",
    "plot": "library.pictures.plotting",
    "prefer": "library.behaviour.preference",
    "read_items": "library.prompting.items",
    "read_pairs": "library.behaviour.pair_files",
    "read_treebank": "library.corpus.treebank",
    "score": "library.probing.scoring",
    "showcase": "library.corpus.datasets",
    "start": "machinery.running.notebook",
    "steer": "library.behaviour.parses",
    "surprisal": "library.behaviour.surprise",
    "twins": "library.anomaly.twins",
    "verdict": "library.verdicts",
    "word_bank": "library.anomaly.twins",
    "write_treebank": "library.corpus.treebank",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'helpers' has no attribute {name!r}")
    return getattr(import_module(f"helpers.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
