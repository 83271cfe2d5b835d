import warnings

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import INPUTS

import helpers
from helpers.library.anomaly import plausibility
from helpers.library.corpus import datasets
from helpers.library.corpus.given import as_sentences
from helpers.library.corpus.sentence import Sentence, words_of
from helpers.library.encoding import pieces, vectors
from helpers.library.encoding.models import Model
from helpers.library.encoding.spacing import choose_spacing
from helpers.library.store import cache


def sentence(text):
    """A | divides words that have no space between them, and token=a+b is a multiword token."""
    words, misc, extras = [], [], []
    for run in text.split(" "):
        tokens = run.split("|")
        for i, token in enumerate(tokens, 1):
            after = "SpaceAfter=No" if i < len(tokens) else "_"
            form, _, inner = token.partition("=")
            parts = inner.split("+") if inner else [form]
            if inner:
                extras.append(
                    (f"{len(words) + 1}-{len(words) + len(parts)}", form, *"_" * 7, after)
                )
            words += parts
            misc += ["_"] * len(parts) if inner else [after]
    return Sentence.of(words, range(len(words)), misc=misc, extras=tuple(extras))


def read(*texts):
    return pieces.as_read([sentence(text) for text in texts], "written")


@pytest.fixture(scope="module", params=["bert-base-cased", "distilgpt2", "xlm-roberta-base"])
def tokenizer(request):
    return Model(request.param).tokenizer


def spelt(tokenizer, text):
    [aligned] = pieces.align(tokenizer, [text])
    assert aligned.ids == tokenizer(text.text, add_special_tokens=False).input_ids
    own = [tokenizer.decode(aligned.ids[span.start : span.stop]) for span in aligned.spans]
    return [word.replace(" ", "").replace("##", "") for word in own]


def test_fused_words_share_their_token_and_others_divide_it(tokenizer):
    [text] = read("zum=zu+dem Haus|, l'|eau du=de+le|! qwertzum=qwert+zu+dem")
    assert text.text == "zum Haus, l'eau du! qwertzum"
    expected = "zum zum Haus , l' eau du du ! qwertzum qwertzum qwertzum"
    assert spelt(tokenizer, text) == expected.split()
    [text] = read("Dámelo=da+me+lo don't=do+n't")
    assert [text.text[slice(*span)] for span in text.spans] == ["Dá", "me", "lo", "do", "n't"]


def test_a_shared_piece_counts_for_both_words(tokenizer):
    assert spelt(tokenizer, *read("a some|thing new")) == ["a", "something", "something", "new"]


def test_japanese_is_read_without_spaces():
    sentences = helpers.read_treebank(INPUTS / "japanese-no-spaces.conllu")
    [text] = pieces.as_read(sentences, "auto")
    assert text.text == "猫が魚を食べました。"
    own = spelt(Model("xlm-roberta-base").tokenizer, text)
    assert all(word in spelling for word, spelling in zip(sentences[0].words, own, strict=True))


@given(
    st.lists(st.text(st.characters(codec="utf-8"), min_size=1, max_size=4), min_size=1), st.data()
)
def test_every_word_gets_a_piece_and_every_piece_a_word(tokenizer, words, data):
    misc = [data.draw(st.sampled_from(["_", "SpaceAfter=No"])) for _ in words]
    texts = pieces.as_read([Sentence.of(words, range(len(words)), misc=misc)], "written")
    with warnings.catch_warnings(action="ignore"):
        [aligned] = pieces.align(tokenizer, texts)
    assert len(aligned.spans) == len(words) and all(aligned.spans)
    assert {i for span in aligned.spans for i in span} == set(range(len(aligned.ids)))


def test_invisible_words_and_special_tokens():
    tokenizer = Model("bert-base-cased").tokenizer
    with pytest.warns(UserWarning, match="2 word.*unknown token"):
        [aligned] = pieces.align(tokenizer, read("a \u200b [MASK]|. \u200b"))
    own = [tokenizer.decode(aligned.ids[s.start : s.stop]).replace(" ", "") for s in aligned.spans]
    assert own == ["a", "[UNK]", "[MASK]", ".", "[UNK]"]
    assert tokenizer.mask_token_id not in aligned.ids


def test_a_script_that_the_model_lacks_is_reported(tiny):
    with pytest.warns(UserWarning, match="2 of 2 pieces are unknown"):
        pieces.align(tiny().tokenizer, [["ᚠᚢ", "ᚦᚨ"]])


@pytest.mark.parametrize("family", ["bert", "roberta", "gpt2"])
def test_written_vectors_equal_hugging_faces(tiny, family):
    model, given = tiny(family), sentence("Er geht zum=zu+dem Haus|, t|he end|.")
    batch = model.tokenizer(given.text, return_tensors="pt")
    states = model.encoder()(**batch, output_hidden_states=True).hidden_states[2][0]
    spans = [(0, 2), (3, 7), (8, 11), (8, 11), (12, 16), (16, 17), (18, 19), (19, 21), (22, 25)]
    _, found = model.vectors(
        ["A longer one, for the sake of padding.", given], 2, spacing="written"
    )
    for vector, (start, end) in zip(found, [*spans, (25, 26)], strict=True):
        first = start - 1 if given.text[start - 1] == " " else start  # with the space before it
        own = {batch.char_to_token(i) for i in range(first, end)} - {None}
        np.testing.assert_allclose(vector, states[sorted(own)].mean(0), atol=5e-3)


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_a_long_written_sentence_is_windowed(tiny, family):
    [text] = read(" ".join(["zum=zu+dem Haus|,"] * 40))
    with pytest.warns(UserWarning, match="1 sentence.*window"):
        found = vectors.compute(tiny(family), [text], [3])[3]
    assert len(found) == 160 and found.any(1).all()
    np.testing.assert_array_equal(found[0::4], found[1::4])


def test_only_the_same_input_shares_a_key():
    texts = ["ab c", "a|b c", "a b|c", "a b c", "ab=a+b c", "ab=x+y c"]
    sentences = [sentence(text) for text in texts]
    assert pieces.as_read(sentences, "spaced") == words_of(sentences)
    keys = [cache.digest(read(text)) for text in texts]
    assert len(set(keys)) == 5 and keys[1] == keys[4]
    assert keys[3] == cache.digest([["a", "b", "c"]])


MIXED = pytest.mark.xfail(reason="English small words outweigh the rest", strict=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The keys are lost.", "spaced"),
        ("Owls don't swim.", "spaced"),
        ("Was ist das?", "written"),
        pytest.param("Dat is to of niet.", "written", marks=MIXED),
        pytest.param("Wir hören The Who.", "written", marks=MIXED),
        ("Ideas sleep.", "spaced"),
        pytest.param("Er las the " + "Buch " * 100, "written", marks=MIXED),
    ],
)
def test_auto(text, expected):
    assert choose_spacing(as_sentences([text])) == expected


def test_the_default_is_spaced_for_english_and_a_misspelling_is_refused(tiny):
    model, english = tiny("gpt2"), datasets.showcase()
    default = model.vectors(english, 1)[0]
    np.testing.assert_array_equal(default, model.vectors(english, 1, spacing="spaced")[0])
    assert not np.array_equal(default, model.vectors(english, 1, spacing="written")[0])
    with pytest.raises(helpers.InputError, match="Did you mean 'written'"):
        model.vectors(english, 1, spacing="writen")


def test_a_sentences_vectors_do_not_depend_on_its_neighbours(tiny):
    model, english, german = tiny("gpt2"), datasets.showcase(), datasets.showcase("de")
    for own, others, spacing in [(english[0], german, "spaced"), (german[0], english, "written")]:
        among = model.vectors([own, *others], 2)[0]
        apart = {s: model.vectors([own], 2, spacing=s)[0] for s in ("auto", "spaced", "written")}
        close = {s for s, alone in apart.items() if np.allclose(among, alone, atol=5e-3)}
        assert close == {"auto", spacing}


def test_surprisal_adds_up_to_the_written_sentences(tiny):
    model, text = tiny("gpt2"), sentence("Er geht zum=zu+dem t|he Haus|.")
    ids = model.tokenizer(text.text, return_tensors="pt").input_ids[:, :-1]
    nats = model.causal_lm()(ids, labels=ids).loss.item() * (ids.shape[1] - 1)
    bits = helpers.surprisal(model, [text]).bits
    assert len(bits) == 8 and bits[2] == bits[3]
    assert sum(bits) == pytest.approx(nats / np.log(2), abs=0.05)


def test_an_option_is_spelt_as_it_would_be_written(tiny):
    model = tiny("roberta")
    [scores] = plausibility.fit_scores(model, read("a (|b|) c d"), [{2: ["the"], 4: ["the"]}])
    batch = model.tokenizer("a ([MASK])[MASK] d", return_tensors="pt")
    masks = batch.input_ids == model.tokenizer.mask_token_id
    expected = torch.log_softmax(model.masked_lm()(**batch).logits[masks], 1)
    for position, row, text in zip((2, 4), expected, ("the", " the"), strict=True):
        ids = model.tokenizer(text, add_special_tokens=False).input_ids
        assert scores[position] == pytest.approx([float(row[ids].sum())], abs=1e-3)
