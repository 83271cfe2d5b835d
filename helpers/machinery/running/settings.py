"""Every parameter with its type and default, and the profiles that override them.

This module imports nothing heavy, so that a misspelt name is refused at once.
"""

import os
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, get_origin

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from helpers.library.corpus.languages import PARALLEL
from helpers.library.errors import InputError, require_known
from helpers.library.store import memo, paths

GRID = (
    *("prompt_models", "tasks", "languages", "train_sizes"),
    *("verbalizers", "methods", "seeds", "training_sets"),
)
_TRUTH = {"true": 1, "yes": 1, "false": 0, "no": 0}
Amount = Annotated[  # an entry of a recipe
    float,
    Field(ge=0, allow_inf_nan=False),
    BeforeValidator(lambda value: _TRUTH.get(str(value).lower(), value)),
]


def about(text: str, default: Any) -> Any:
    return Field(default, description=text)


def _plain(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    profile: str = about("sample, quick or paper", "quick")
    out: str = about("the run's folder; runs/PROFILE if empty", "")
    device: str = about("auto, cpu, cuda, cuda:N or mps", "auto")
    dtype: Literal["float32", "bfloat16", "float16"] = about(
        "the floats that hold a scored model: float32, bfloat16 or float16", "float32"
    )
    seed: NonNegativeInt = about("for splitting a single file, substitution and probes", 0)
    examples: Literal["corpus", "showcase"] = about(
        "the sentences shown: corpus or showcase", "corpus"
    )
    reuse: bool = about(
        "take published measurements whose keys match; false recomputes them", False
    )
    compute_missing: bool = about("false leaves missing prompting results as 'not run'", True)
    sweeps: list[str] = about("folders of sweeps to take measurements from", [])
    encoding: str = about("of your own text files, if it cannot be told", "")

    treebank: str = about("a UD name, or a path to CoNLL-U, CoNLL-X, AUTO or text", "English-EWT")
    dependencies: str = about("a CoNLL file with the trees for an AUTO treebank", "")
    parser: str = about("a spaCy model's name or folder", "en_core_web_sm")
    train_sentences: NonNegativeInt = about("how many the probes learn from; 0 is all", 0)
    dev_sentences: NonNegativeInt = about("how many choose the layer; 0 is all", 0)
    test_sentences: NonNegativeInt = about("how many are scored; 0 is all", 0)

    counting_text: str = about("more text for LLR: wikisplit, none, or a file", "wikisplit")
    candidates: PositiveInt = about("candidate twins for each sentence", 10)
    filter_first: bool = about("apply the parser filter before choosing a candidate", False)
    conditions: list[str] = about(
        "the kinds of twin; llr is always among them",
        ["plausible", "matched", "signed", "random", "llr", "loose", "jabberwocky", "shuffled"],
    )
    substitution_seeds: PositiveInt = about("twins for each sentence and condition", 3)
    chooser: str = about("the masked model that picks plausible words", "distilbert-base-uncased")
    surprisal_model: str = about("the decoder that measures surprisal", "distilgpt2")
    stimuli: str = about("your own pairs: a sheet with the columns original and twin", "")
    ratings: list[str] = about("raters' files, or folders of them", [])
    survey_blocks: PositiveInt = about("blocks of 20 pairs in the survey", 4)
    rating_threshold: Annotated[int, Field(ge=2, le=5)] = about(
        "the lowest rating that accepts a pair", 4
    )

    model: str = about("the probed model's name or folder", "bert-base-cased")
    layers: list[NonNegativeInt] = about("the layers to choose from on dev; all if empty", [])
    spacing: Literal["auto", "spaced", "written"] = about(
        "what the model reads: spaced words, the written text, or auto", "auto"
    )
    rank: PositiveInt = about("the probe's dimensions", 128)
    ranks: list[PositiveInt] = about("the ranks to compare", [2, 8, 32, 128, 256])
    probe_epochs: PositiveInt = about("passes over the training sentences", 8)
    probes: str = about("saved probes to use: published, a file or a folder", "")
    punctuation: Literal["upos", "penn", "keep"] = about(
        "what UUAS drops: upos, penn or keep", "upos"
    )
    control_sentences: NonNegativeInt = about("for controls and other models; 0 is all", 0)
    other_models: list[str] = about("more models for the main comparison", [])
    min_edges: PositiveInt = about("the fewest edges for a relation to be analysed", 100)

    prompt_models: list[str] = about("the models to ask", ["bert-base-multilingual-cased"])
    tasks: list[str] = about("task names or files, spreadsheets, or UPOS:Feature", ["noun_number"])
    languages: list[str] = about("codes or treebanks; each task's own if empty", [])
    train_sizes: list[Annotated[int, Field(ge=2)]] = about("numbers of labelled items", [100])
    verbalizers: list[Literal["terms", "context", "arbitrary", "permuted"]] = about(
        "terms, context, arbitrary or permuted", ["terms"]
    )
    methods: list[str] = about("the ways of answering", ["majority", "pet_lean"])
    seeds: list[NonNegativeInt] = about("for the trained methods", [0])
    training_sets: PositiveInt = about("different sets of labelled items to learn from", 1)
    plan: str = about("a sweep file whose grids replace the eight parameters above", "")
    pool_sentences: NonNegativeInt = about("sentences for each language; 0 is all", 0)
    dev_items: NonNegativeInt = about("at most this many; 0 is the paper's number", 0)
    test_items: NonNegativeInt = about("at most this many; 0 is the paper's number", 0)
    unlabelled_items: NonNegativeInt = about("at most this many; 0 is the paper's number", 0)
    pet: dict[str, Amount] = about("changes to PET's published recipe", {})
    lean: dict[str, Amount] = about("changes to the recipe of the other trained methods", {})

    decoders: list[str] = about("decoders to prompt", [])
    english_decoders: list[str] = about("decoders to ask, test and probe in English", [])
    minimal_pairs: list[str] = about(
        "minimal pairs: blimp, gulordava, sample, or your own files", ["blimp", "gulordava"]
    )
    agreement_treebanks: list[str] = about(
        "language codes, UD names or paths to make pairs from", ["English-EWT", "de", "es"]
    )
    agreement_sentences: NonNegativeInt = about("how many of each treebank; 0 is all", 0)
    more_english: list[str] = about(
        "more corpora for hard English verbs: wikisplit, UD names or paths", []
    )
    english_models: list[str] = about("models for English alone", ["bert-base-cased", "gpt2"])
    multilingual_models: list[str] = about(
        "models for every language", ["bert-base-multilingual-cased"]
    )
    pair_items: PositiveInt = about("at most so many pairs of each published kind", 1200)
    treebank_items: PositiveInt = about(
        "at most so many verbs of each difficulty from a treebank", 300
    )
    nonsense_tasks: list[str] = about("tasks to ask inside nonsense, as in de:case", [])
    edit_items: PositiveInt = about("sentences for each edit", 200)
    edit_layers: list[NonNegativeInt] = about("the layers to edit; every second one if empty", [])

    language_treebanks: list[str] = about(
        "the languages to compare: codes of PUD's, UD names or paths", PARALLEL
    )
    language_models: list[str] = about(
        "the models that read them all", ["bert-base-multilingual-cased", "xlm-roberta-base"]
    )
    language_sentences: Annotated[int, Field(ge=10)] = about(
        "at most so many of each, split 70/15/15", 1000
    )

    report_models: list[str] = about("the models or checkpoints to report on", ["distilgpt2"])
    report_against: list[str] = about("models to compare them with", [])
    report_language: str = about("a language's code, a UD name or a path", "en")
    report_pairs: list[str] = about("minimal pairs: blimp, sample, or your own files", ["blimp"])
    report_items: NonNegativeInt = about("pairs of each paradigm; 0 is all, in every section", 100)

    @field_validator("*", mode="before")
    @classmethod
    def _from_text(cls, value: Any, info: ValidationInfo) -> Any:
        """A list or a recipe may come as text, such as "0,4" or "[0, 4]", or as a single value."""
        shape = get_origin(cls.model_fields[str(info.field_name)].annotation)
        if shape in (list, dict) and isinstance(value, str):
            if value.lstrip().startswith(("[", "{")):
                value = yaml.load(value, yaml.BaseLoader)
            else:
                value = [part.strip() for part in value.split(",") if part.strip()]
        if shape is list:
            return list(map(_plain, value if isinstance(value, list | tuple | range) else [value]))
        return dict(value) if shape is dict and isinstance(value, list) else _plain(value)

    @field_validator("*")
    @classmethod
    def _distinct(cls, value: Any, info: ValidationInfo) -> Any:
        needed = {*GRID, "ranks", "language_treebanks", "language_models", "report_models"}
        if value == [] and info.field_name in needed - {"languages"}:
            raise ValueError("it needs at least one value")
        return list(dict.fromkeys(value)) if isinstance(value, list) else value

    def but(self, **changes: Any) -> "Settings":
        return self.model_copy(update={name: coerce(name, v) for name, v in changes.items()})

    @property
    def reading(self) -> dict[str, Any]:
        """The keywords of `load_treebank`."""
        return {
            "seed": self.seed,
            "dependencies": self.dependencies,
            "parser_name": self.parser,
            "encoding": self.encoding,
            "lender": resolve({"profile": self.profile}).treebank,
        }

    def store(self, folder: Path | None = None) -> memo.Store:
        """Where these settings look for measurements. Those used are kept in `folder`."""
        sources = [Path(sweep) / "results" / "cells" for sweep in self.sweeps]
        if missing := [source for source in sources if not source.is_dir()]:
            raise InputError(f"{missing[0].parent.parent} is not the folder of a sweep.")
        if not self.reuse:
            return memo.Store(folder, tuple(sources))
        probes = tuple(paths.PROBES.rglob("*.safetensors"))
        return memo.Store(folder, (*sources, paths.PUBLISHED / "cells"), probes)

    @property
    def fitting(self) -> dict[str, Any]:
        """The keywords of `fit_probe`."""
        recipe = {"rank": self.rank, "epochs": self.probe_epochs, "seed": self.seed}
        return recipe | {"spacing": self.spacing}

    @property
    def sizes(self) -> dict[str, int]:
        """The keywords of `Treebank.limited`."""
        return {split: getattr(self, f"{split}_sentences") for split in ("train", "dev", "test")}


FIELDS = Settings.model_fields


@cache
def profiles() -> dict[str, dict[str, Any]]:
    return dict(yaml.load((paths.DATA / "profiles.yaml").read_bytes(), yaml.BaseLoader))


def coerce(name: str, value: Any) -> Any:
    """A value of the parameter's type, from that type or from text such as "false" or "[0,4]"."""
    require_known(name, FIELDS, "parameter")
    try:
        return getattr(Settings(**{name: value}), name)
    except yaml.YAMLError:
        cause = "its brackets do not match"
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["type"] == "literal_error":
            choices = re.findall(r"'(\w+)'", fault["ctx"]["expected"])
            require_known(str(fault["input"]), choices, f"value of {name}")
        cause = fault["msg"].removeprefix("Value error, ").replace("Input", "it")
    raise InputError(f"The parameter {name} cannot be {value!r}: {cause}.")


def resolve(given: Mapping[str, Any]) -> Settings:
    """Defaults, then the profile, then what was given. None means "not given"."""
    own = {name: coerce(name, value) for name, value in given.items() if value is not None}
    name = require_known(own.get("profile", "quick"), profiles(), "profile")
    values = {key: coerce(key, value) for key, value in profiles()[name].items()}
    # What a user brings replaces the profile's choices that would not fit it.
    if set(GRID) & set(own):
        values["plan"] = ""
    if "languages" in own and "languages" in values:
        del values["tasks"]  # for the default, which any language has
    if "tasks" in own:
        values["languages"] = []
    if {"model", "probes"} & set(own):
        values["layers"] = []
    if name == "sample" and {"treebank", "tasks"} & set(own):
        values["examples"] = "corpus"
    for recipe in ("pet", "lean"):
        own[recipe] = values.get(recipe, {}) | own.get(recipe, {})
    values |= own | {"profile": name}
    values["out"] = str(Path(values.get("out") or paths.default_run(name)).expanduser())
    return Settings(**values)


def parse_assignments(assignments: list[str]) -> dict[str, Any]:
    """NAME=VALUE pairs from the command line. `pet.rate=2e-5` sets one entry of a recipe."""
    given: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"Write a parameter as NAME=VALUE, not {assignment!r}.")
        name, dot, key = name.strip().partition(".")
        parsed = coerce(name, {key: value} if dot else value)
        given[name] = given.get(name, {}) | parsed if isinstance(parsed, dict) else parsed
    return given
