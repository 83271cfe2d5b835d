"""The one module that loads models. It runs no remote code and unpickles nothing."""

import copy
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from types import MethodType
from typing import Any

import torch
import torch.nn.functional as F
import transformers
from huggingface_hub import try_to_load_from_cache
from safetensors import SafetensorError

from helpers.library.errors import InputError, UnavailableError
from helpers.library.store.cache import digest
from helpers.library.store.identity import cached_commit, checksum

_MODEL_FILES = (".json", ".safetensors", ".txt", ".model")
_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"  # or a service is asked to convert .bin weights
_MISTRALS = ("mistral", "mistral3", "ministral", "pixtral", "voxtral")
_FAILURES = (OSError, ValueError, ImportError, RuntimeError, SafetensorError)


def split_name(name: str) -> tuple[str, str | None]:
    """The repository or folder, and the revision after the last @ if there is one."""
    source, at, wanted = name.rpartition("@")
    if not at or Path(name).is_dir():
        return name, None
    if not source or not wanted:
        raise InputError(f"{name!r} should be a model's name and a revision, as in gpt2@main.")
    return split_name(source)[0], wanted


@contextmanager
def _settings() -> Iterator[None]:
    """No load reports, bars or conversion requests, for now. A download's own bar still shows."""
    logging = transformers.logging
    verbosity, conversion = logging.get_verbosity(), os.environ.get(_NO_CONVERSION)
    hook = logging.set_tqdm_hook(lambda _, args, named: logging.EmptyTqdm(*args, **named))
    logging.set_verbosity_error()
    os.environ[_NO_CONVERSION] = "1"
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)
        os.environ.pop(_NO_CONVERSION, None)
        if conversion is not None:
            os.environ[_NO_CONVERSION] = conversion


@_settings()
def _load(loader: Any, source: str, revision: str | None, *, at_hand: bool, **options: Any) -> Any:
    """If the files may be `at_hand`, try those first, so that no network is needed."""
    options["trust_remote_code"] = False
    if not Path(source).is_dir():
        if source.startswith((".", os.sep, "~")):
            raise InputError(f"The model folder {source} does not exist.")
        options["revision"] = revision
    if at_hand:
        with suppress(*_FAILURES, TypeError, AttributeError):
            return loader.from_pretrained(source, local_files_only=True, **options)
    try:
        return loader.from_pretrained(source, **options)
    except _FAILURES as error:
        which = f" at revision {revision}" if options.get("revision") else ""
        cause = str(error).strip().partition("\n")[0]
        raise UnavailableError(
            f"Cannot load the model {source!r}{which}. Give a Hugging Face name or a folder that "
            "has safetensors weights and a tokenizer.json, and needs no code of its own. "
            f"The cause: {cause}"
        ) from None


@lru_cache(maxsize=32)
def config(source: str, revision: str) -> Any:
    return _load(transformers.AutoConfig, source, revision, at_hand=True)


def commit(source: str, wanted: str | None) -> str:
    """The hub commit that `wanted` stands for, or a hash of the folder's files."""
    if Path(source).is_dir():
        files = sorted(path for path in Path(source).iterdir() if path.suffix in _MODEL_FILES)
        found = digest([checksum(f) for f in files])
        if wanted not in (None, found):
            raise InputError(f"The folder {source} holds revision {found}, not {wanted}.")
        return found
    if not cached_commit(source, wanted):
        _load(transformers.AutoConfig, source, wanted, at_hand=False)
    if not (found := cached_commit(source, wanted)):
        raise UnavailableError(f"Cannot tell the revision of {source!r}. Give its name or folder.")
    return found


def _spells_words(tokenizer: Any) -> bool:
    """Without its files, a tokenizer still loads, with special pieces and little else."""
    special = {*tokenizer.get_added_vocab(), *tokenizer.all_special_tokens}
    plain = (piece for piece in tokenizer.get_vocab() if piece not in special)
    return any(character.isalnum() for piece in plain for character in piece)


@lru_cache(maxsize=8)
def tokenizer(source: str, revision: str) -> Any:
    options = {"config": config(source, revision)}
    if options["config"].model_type in _MISTRALS:  # some were published with a wrong pattern
        options["fix_mistral_regex"] = True
    # Without its own configuration it would take defaults, such as lower case. None: never fetched.
    configured = Path(source).is_dir() or (
        try_to_load_from_cache(source, "tokenizer_config.json", revision=revision) is not None
    )
    load = partial(_load, transformers.AutoTokenizer, source, revision, **options)
    for complete in (configured, False):
        if not complete:
            load(at_hand=False)  # only to fetch: transformers mends a tokenizer that is at hand
        found = load(at_hand=True)
        if found.is_fast and _spells_words(found):
            return found
    raise UnavailableError(
        f"The vocabulary of {source} could not be had. It needs a tokenizer.json, to align words "
        "with pieces, and a connection the first time."
    )


def _missing_head(network: Any, missing: set[str], source: str) -> str:
    """A weight of the head that the checkpoint lacks. Transformers makes up any that are."""
    body = network.base_model
    unused = {"pooler"}
    if body is network and network.config.is_encoder_decoder:
        unused.add("decoder")
    lacking = sorted(name for name in missing if unused.isdisjoint(name.split(".")))
    inside = [
        n for n in lacking if body is network or n.startswith(f"{network.base_model_prefix}.")
    ]
    if inside:
        raise InputError(
            f"{source} lacks {len(inside)} of its weights, such as {inside[0]}, so they would be "
            "random. Give a complete checkpoint whose config.json describes it."
        )
    return lacking[0] if lacking else ""


def check_head(network: Any) -> Any:
    if network.lacks:
        raise InputError(
            f"{network.name_or_path} has no language-model head ({network.lacks} is missing), so "
            "its predictions would be random. It can be probed; to predict words, use the "
            "pretrained model it was made from."
        )
    return network


@torch.no_grad()
def check_causal(network: Any) -> Any:
    """XLNet and BERT load as causal models too, and then see the piece that they predict."""
    if not hasattr(network, "reads_ahead"):
        ids = torch.tensor([[5, 6, 7], [5, 6, 8]], device=network.device)
        first, second = network(input_ids=ids).logits[:, :2]
        network.reads_ahead = not torch.allclose(first, second, 1e-3, 1e-3, equal_nan=True)
    if network.reads_ahead:
        raise InputError(f"{network.name_or_path} reads ahead; this needs a decoder such as gpt2.")
    return network


def in_float32(head: Any, x: torch.Tensor) -> torch.Tensor:
    """A head's forward pass. In 16 bits, logits near 800 would be rounded to multiples of 4."""
    with torch.autocast(x.device.type, enabled=False):
        bias = None if head.bias is None else head.bias.float()
        return F.linear(x.float(), head.weight.float(), bias)


@lru_cache(maxsize=2)
@_settings()
def weights(source: str, revision: str, head: str, untrained: bool, device: str, dtype: str) -> Any:
    """The network that the transformers class named `head` makes."""
    loader, floats = getattr(transformers, head), getattr(torch, dtype)
    commit(source, revision)  # a folder may have changed since its results' key was made
    if untrained:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            network = loader.from_config(copy.deepcopy(config(source, revision)), dtype=floats)
        network.lacks = ""
    else:
        network, report = _load(
            loader,
            source,
            revision,
            at_hand=True,
            use_safetensors=True,
            use_kernels=False,  # which would be fetched from the hub and run
            dtype=floats,
            output_loading_info=True,
        )
        network.lacks = _missing_head(network, report["missing_keys"], source)
    if isinstance(output := network.get_output_embeddings(), torch.nn.Linear):
        output.forward = MethodType(in_float32, output)  # type: ignore[method-assign]
    return network.eval().requires_grad_(False).to(device)
