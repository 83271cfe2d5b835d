import json
import shutil
import warnings

import numpy as np
import pytest
import torch
from benchmarks import plain
from hypothesis import given
from hypothesis import strategies as st
from support import INPUTS

import helpers
from helpers.library.corpus import datasets
from helpers.library.corpus.sentence import words_of
from helpers.library.encoding import pieces, vectors
from helpers.library.encoding.devices import choose_device
from helpers.library.encoding.models import Model

SENTENCES = words_of(datasets.showcase())


@pytest.fixture(scope="module", params=["bert-base-cased", "distilgpt2", "xlm-roberta-base"])
def tokenizer(request):
    """WordPiece, byte-level BPE and SentencePiece."""
    return Model(request.param).tokenizer


@given(st.lists(st.text("abzÄéß.-'9", min_size=1, max_size=9), min_size=1, max_size=8))
def test_each_word_owns_the_pieces_that_spell_it(tokenizer, words):
    [aligned] = pieces.align(tokenizer, [words])
    for span, word in zip(aligned.spans, words, strict=True):
        own = aligned.ids[span.start : span.stop]
        assert tokenizer.decode(own).replace(" ", "").replace("##", "") == word


@given(
    st.lists(st.text(st.characters(codec="utf-8"), min_size=1, max_size=5), min_size=1, max_size=6)
)
def test_every_word_gets_a_piece(tokenizer, words):
    with warnings.catch_warnings(action="ignore"):
        [aligned] = pieces.align(tokenizer, [words])
    assert len(aligned.spans) == len(words) and all(aligned.spans)
    assert [i for span in aligned.spans for i in span] == list(range(len(aligned.ids)))


def test_special_tokens_stay_text(tokenizer):
    [aligned] = pieces.align(tokenizer, [["[MASK]", "<mask>", "</s>", "[SEP]", "<|endoftext|>"]])
    assert not set(aligned.ids) & (set(tokenizer.all_special_ids) - {tokenizer.unk_token_id})
    assert "[MASK]" in tokenizer.decode(aligned.ids).replace(" ", "")


def test_odd_words_get_one_vector_each():
    sentences = words_of(helpers.read_treebank(INPUTS / "odd-words.conllu"))
    with pytest.warns(UserWarning, match="1 word.*unknown token"):
        found = vectors.encode(Model("bert-base-cased"), sentences, [1])[1]
    assert [len(rows) for rows in found] == [3, 3, 4, 2, 3] and sentences[0][0] == "12 000"
    assert all(np.isfinite(rows).all() and rows.any(1).all() for rows in found)


@pytest.mark.parametrize("family", ["bert", "distilbert", "albert"])
@pytest.mark.parametrize("layers", [[0, 2], [3]])
def test_batched_equals_one_at_a_time(tiny, family, layers):
    found = vectors.compute(tiny(family), SENTENCES, layers)
    expected = np.concatenate([plain.vectors(tiny(family), words) for words in SENTENCES], 1)
    for layer in layers:
        np.testing.assert_allclose(found[layer], expected[layer], atol=5e-3)


@pytest.mark.parametrize("family", ["roberta", "gpt2"])
@pytest.mark.parametrize("layer", [2, 3])
def test_running_text_equals_hugging_face(tiny, family, layer):
    model = tiny(family)
    batch = model.tokenizer(" ".join(SENTENCES[0]), return_tensors="pt")
    states = model.encoder()(**batch, output_hidden_states=True).hidden_states[layer][0]
    expected = states[[word == 4 for word in batch.word_ids()]].mean(0)
    found = vectors.compute(model, SENTENCES, [layer])[layer][4]
    np.testing.assert_allclose(found, expected, atol=5e-3)


@given(st.integers(1, 300), st.integers(1, 64))
def test_windows_keep_every_piece_once(length, size):
    spans = pieces.windows(length, size)
    assert [i for _, keep in spans for i in keep] == list(range(length))
    assert all(len(read) <= size and keep[0] in read and keep[-1] in read for read, keep in spans)


@pytest.mark.parametrize("family", ["bert", "roberta", "gpt2"])
def test_a_long_sentence_is_windowed_with_a_count(tiny, family):
    with pytest.warns(UserWarning, match="1 sentence.*window"):
        found = vectors.compute(tiny(family), [sum(SENTENCES, [])], [3])[3]
    assert len(found) == sum(map(len, SENTENCES)) and found.any(1).all()


def test_the_cache_serves_layers_and_misses_changed_weights(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "SHARD", 16)
    model = Model(str(shutil.copytree(tiny().name, tmp_path / "m")))
    first = vectors.encode(model, SENTENCES, [1], beside=[2])[1]
    assert first[39].dtype == np.float16 and [len(v) for v in first] == [len(s) for s in SENTENCES]
    with monkeypatch.context() as patch:
        patch.setattr(vectors, "compute", None)
        np.testing.assert_array_equal(vectors.encode(model, SENTENCES, [1, 2])[1][39], first[39])
    Model(model.name, untrained=True).encoder().save_pretrained(tmp_path / "new")
    shutil.copy(tmp_path / "new" / "model.safetensors", model.name)
    assert Model(model.name).key != model.key


def test_early_errors(tiny):
    with pytest.raises(helpers.InputError, match="Layer 4 .* to 3"):
        vectors.encode(tiny(), SENTENCES, [4])
    with pytest.raises(helpers.InputError, match="not a masked language model"):
        tiny("gpt2").masked_lm()
    with pytest.raises(helpers.InputError, match="Device 'tpu'"):
        choose_device("tpu")


def test_pickled_weights_and_remote_code_are_refused(tiny, tmp_path):
    folder = shutil.copytree(tiny().name, tmp_path / "m")
    (folder / "model.safetensors").unlink()
    torch.save(tiny().encoder().state_dict(), folder / "pytorch_model.bin")
    with pytest.raises(helpers.InputError, match="safetensors"):
        Model(str(folder)).encoder()
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (folder / "config.json").write_text(
        json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.C"}})
    )
    with pytest.raises(helpers.InputError, match="no code of its own"):
        _ = Model(str(folder)).config
    assert not (tmp_path / "ran").exists()


def test_a_user_gets_arrays_of_their_own(tiny):
    model = Model(tiny().name, device="cpu")
    sentences = ["Green ideas sleep, furiously.", datasets.showcase()[0]]
    found = model.vectors(sentences, np.int64(2))
    assert [rows.shape for rows in found] == [(6, 32), (len(SENTENCES[0]), 32)]
    assert found[0].dtype == np.float32
    found[0] *= 0
    assert model.vectors(sentences, 2)[0].any()
    assert model == tiny() and model.vectors([], 2) == []
    with pytest.raises(helpers.InputError, match="Layer 1.5"):
        model.vectors(sentences, 1.5)
