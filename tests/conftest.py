import copy
import functools
import http.server
import os
import threading
from dataclasses import replace

import pytest
import torch
import transformers
from hypothesis import settings
from support import MIRROR
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from helpers.library.corpus import parser
from helpers.library.encoding.models import Model
from helpers.library.store import paths

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(specs):
    """Before the workers start: share out the cores, and fetch the parser once."""
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, torch.get_num_threads() // len(specs))))
    parser.install()


def pytest_itemcollected(item):
    """A folder's tests share costly fixtures, and so a worker. A few files have their own."""
    apart = ("test_forms", "test_lab", "test_live", "test_explorers", "test_playground")
    group = item.path.stem if item.path.stem in apart else item.path.parent.name
    if item.path.stem == "test_manual":  # it encodes the same sentences as those
        group = "release"
    item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """An empty cache, and no way to download a corpus from outside."""
    cache = tmp_path_factory.mktemp("cache")
    paths.parsers().mkdir(parents=True, exist_ok=True)
    (cache / "parsers").symlink_to(paths.parsers())
    os.environ.update(
        COLORLESS_CACHE=str(cache), COLORLESS_MIRROR=str(MIRROR), GOMP_SPINCOUNT="3000"
    )


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    parsers = paths.parsers().resolve()
    monkeypatch.setenv("COLORLESS_CACHE", str(tmp_path / "cache"))
    (tmp_path / "cache").mkdir()
    paths.parsers().symlink_to(parsers)


@pytest.fixture(scope="session")
def mirror():
    if not MIRROR.is_dir():
        pytest.skip("needs the corpus mirror: a folder ../shared/corpora beside the checkout")
    return MIRROR


@pytest.fixture(scope="session")
def ewt(mirror, isolated):
    from helpers.library.corpus import datasets

    return datasets.load_treebank("English-EWT")


@pytest.fixture
def served(tmp_path):
    """A folder and the loopback address that serves it."""
    folder = tmp_path / "served"
    folder.mkdir()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def send_header(self, name, value):
            cut = name == "Content-Length" and (folder / "cut").exists()
            super().send_header(name, str(int(value) + 100) if cut else value)

    server = http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(Handler, directory=folder)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield folder, f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


def _tokenizer(kind):
    text = [file.read_text() for file in [*paths.SAMPLE.glob("*.*"), *paths.TASKS.glob("*.yaml")]]
    special = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]"]
    options = {"vocab_size": 1500, "special_tokens": special, "show_progress": False}
    if kind == "wordpiece":
        # Left to itself, the trainer numbers these in another order each time, and ties follow.
        inner = sorted({f"##{letter}" for letter in "".join(text) if letter.isalnum()})
        options["special_tokens"] = special + inner
        core, trainer = Tokenizer(models.WordPiece()), trainers.WordPieceTrainer(**options)
        core.pre_tokenizer, core.decoder = pre_tokenizers.BertPreTokenizer(), decoders.WordPiece()
    else:
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        core, trainer = (
            Tokenizer(models.BPE()),
            trainers.BpeTrainer(initial_alphabet=alphabet, **options),
        )
        core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        core.decoder = decoders.ByteLevel()
    learner = copy.deepcopy(core)  # which also takes all of `special_tokens` to be special
    learner.train_from_iterator(text, trainer)
    core.model = learner.model
    core.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", "[CLS] $A [SEP] $B:1 [SEP]:1", [("[CLS]", 2), ("[SEP]", 3)]
    )
    names = ("unk_token", "pad_token", "cls_token", "sep_token", "mask_token")
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, **dict(zip(names, special, strict=True))
    )


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Makes a small model of any architecture, with random weights and a window of 64 pieces."""

    @functools.cache
    def make(family="bert"):
        folder = tmp_path_factory.mktemp("models") / family
        tokenizer = _tokenizer("bpe" if family in ("roberta", "gpt2") else "wordpiece")
        sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4}
        options = sizes | {
            "vocab_size": len(tokenizer),
            "intermediate_size": 64,
            "max_position_embeddings": 64,
            "pad_token_id": 1,
            "initializer_range": 0.2,
            "bos_token_id": None,
            "eos_token_id": None,
        }
        if family == "xlnet":  # whose positions have no limit
            del options["max_position_embeddings"]
            options |= {"d_head": 8, "d_inner": 64}
        elif family == "longformer":
            options["attention_window"] = 8
        elif family in ("gemma3n_text", "gemma4_text"):
            options |= {"head_dim": 8, "num_key_value_heads": 2, "num_kv_shared_layers": 0}
            options |= {"vocab_size_per_layer_input": len(tokenizer)}
            options |= {"hidden_size_per_layer_input": 4}
        elif family in ("gemma3", "mistral3"):
            options = {
                "text_config": options | {"head_dim": 8, "num_key_value_heads": 2},
                "vision_config": sizes | {"intermediate_size": 64, "image_size": 32},
                "mm_tokens_per_image": 4,
            }
        config = transformers.AutoConfig.for_model(family, **options)
        torch.manual_seed(0)
        if family == "bert":
            network = transformers.BertForPreTraining(config)
        elif type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING:
            network = transformers.AutoModelForMaskedLM.from_config(config)
        elif type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
            network = transformers.AutoModelForCausalLM.from_config(config)
        elif family == "mistral3":
            network = transformers.AutoModelForImageTextToText.from_config(config)
        else:
            network = transformers.AutoModel.from_config(config)
        network.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return Model(str(folder), "cpu")

    return make


@pytest.fixture(scope="session")
def numbers():
    """The sample's German number items."""
    from helpers.library.prompting import splits, tasks

    return splits.build(tasks.load_tasks("sample_noun_number")[0], train=32)


@pytest.fixture
def task_for(tiny, monkeypatch):
    """Gives a tiny model and a task from the showcase that suit a method."""
    from helpers.library.corpus import datasets
    from helpers.library.prompting import attachments, splits, tasks
    from helpers.library.prompting.methods import METHODS

    monkeypatch.setattr(splits, "pooled", lambda *_, **__: datasets.showcase())
    monkeypatch.setattr(attachments, "english_trees", datasets.showcase)

    def make(name):
        method = METHODS[name]
        kind = "subject_object" if "subject_object" in method.builders else "noun_number"
        data = splits.build(tasks.load_tasks(kind, ["own"])[0], train=12)
        if method.decoder:  # whose window has no room for a sentence
            data = replace(data, task=replace(data.task, patterns=["{word}? {mask}"]))
        return tiny("gpt2" if method.decoder else "bert"), data

    return make
