"""Ours beside what a careful user would do with other libraries."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from unittest import mock

import numpy as np
import torch
import torch.nn.functional as F

import helpers
from benchmarks.timing import Timing, empty_cache, timed
from helpers.library.behaviour import pair_files
from helpers.library.corpus import datasets
from helpers.library.corpus.sentence import words_of
from helpers.library.encoding import pieces, products, vectors
from helpers.library.encoding.models import Model

CPU = torch.device("cpu")
PARADIGM = "regular_plural_subject_verb_agreement_1"
PAIRS = {"gpt2": 1000, "bert-base-cased": 200}  # a masked model takes a pass for each piece
# Its masked scorer fails with transformers 5. Torch and the rest are shared with ours.
MINICONS = ["minicons==0.3.38", "transformers==4.57.1", "tokenizers==0.22.1", "huggingface-hub<1"]
MINICONS += ["wonderwords", "pillow"]
_RIVAL = """
import json, sys, time
from minicons import scorer
name, masked, texts = json.load(sys.stdin)
model = (scorer.MaskedLMScorer if masked else scorer.IncrementalLMScorer)(name, "cpu")
how = {"PLL_metric": "within_word_l2r"} if masked else {"bos_token": True}
def scores(batch):
    return model.sequence_score(batch, reduction=lambda x: x.sum().item(), **how)
scores(texts[:4])
start = time.perf_counter()
found = [x for i in range(0, len(texts), 32) for x in scores(texts[i : i + 32])]
print(json.dumps([time.perf_counter() - start, found]))
"""


@torch.inference_mode()
def _in_sorted_batches(model: Model, sentences: Sequence[Sequence[str]]) -> list[np.ndarray]:
    """[layers, words, dim] for each sentence, from padded batches of 32 of similar length."""
    encoded = model.tokenizer([list(words) for words in sentences], is_split_into_words=True)
    order = sorted(range(len(sentences)), key=lambda i: len(encoded.input_ids[i]))
    found = {}
    for part in pieces.chunks(len(order), 32):
        batch = pieces.padded([encoded.input_ids[i] for i in order[part]], model.tokenizer, CPU)
        states = torch.stack(model.encoder()(**batch, output_hidden_states=True).hidden_states, 1)
        for i, own in zip(order[part], states, strict=True):
            owners = F.one_hot(torch.tensor(encoded.word_ids(i)[1:-1])).T.float()
            shares = owners / owners.sum(1, keepdim=True)  # [words, pieces]
            found[i] = (shares @ own[:, 1 : 1 + shares.shape[1]]).numpy()
    return [found[i] for i in range(len(sentences))]


def encode_sorted() -> Timing:
    model = Model("bert-base-cased", "cpu")
    sentences = words_of(datasets.subset(datasets.load_treebank(datasets.EWT).train, 600))
    layers = range(model.layers + 1)
    _in_sorted_batches(model, sentences[:32])
    vectors.compute(model, sentences[:32], layers)
    slow = fast = np.inf
    for _ in range(3):  # in turns, since a shared machine's speed drifts
        seconds, theirs = timed(lambda: _in_sorted_batches(model, sentences))
        slow = min(slow, seconds)
        seconds, ours = timed(lambda: vectors.compute(model, sentences, layers))
        fast = min(fast, seconds)
    last = torch.from_numpy(np.concatenate([rows[-1] for rows in theirs]))
    cosine = torch.cosine_similarity(last, torch.from_numpy(ours[model.layers]).float()).min()
    note = "600 sentences, best of three each; quality is the lowest cosine"
    return Timing(slow, fast, 1.0, float(cosine), note)


def _race(name: str) -> Timing:
    """Both sides use torch's own matrix products."""
    model = Model(name, "cpu")
    pairs = pair_files.blimp([PARADIGM]).head(PAIRS[name])
    job = json.dumps([name, model.is_masked, pairs[["good", "bad"]].to_numpy().ravel().tolist()])
    with empty_cache(), mock.patch.object(products, "onednn_is_faster", lambda *_: False):
        helpers.prefer(model, pairs.head(2))
        fast, ours = timed(lambda: helpers.prefer(model, pairs))
    with tempfile.TemporaryDirectory() as place:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
        subprocess.run([*pip, place, *MINICONS], check=True)
        rival, environment = [sys.executable, "-c", _RIVAL], os.environ | {"PYTHONPATH": place}
        said = subprocess.check_output(rival, input=job, env=environment, text=True)
    slow, found = json.loads(said.splitlines()[-1])
    theirs = np.reshape(found, (-1, 2))
    apart = np.abs(theirs - ours[["good", "bad"]].to_numpy()).max()
    note = f"{name}, {len(pairs)} pairs; scores within {apart:.0e}; quality is accuracy"
    return Timing(slow, fast, (theirs[:, 0] > theirs[:, 1]).mean(), ours.right.mean(), note)


def prefer_gpt2() -> Timing:
    return _race("gpt2")


def prefer_bert() -> Timing:
    return _race("bert-base-cased")
