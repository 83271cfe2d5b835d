from dataclasses import replace

import numpy as np
import pytest
import torch
from support import agreeing

import helpers
from helpers.library.behaviour import parses, subjects
from helpers.library.behaviour.preference import choices
from helpers.library.encoding import layers, likelihood
from helpers.library.probing import trees
from helpers.library.probing.kinds import squared_distances
from helpers.library.store import memo
from helpers.machinery.display import dial

FAMILIES = ["bert", "roberta", "distilbert", "gpt2", "llama", "gpt_neox"]
SENTENCES = agreeing()


@pytest.fixture(scope="module")
def english():
    return helpers.load_language("sample")


def odds(model, pairs):
    return helpers.prefer(model, pairs, scoring="difference").eval("good - bad").to_numpy()


def items(model, **options):
    return helpers.interchanges(model, SENTENCES, "Number", bank=SENTENCES, **options)


def interchange(model, along, layer=1):
    return lambda pair: model.patched(layer, word=pair.noun, source=pair.source, along=along)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_choice_has_the_models_own_log_odds_from_any_layer(tiny, family):
    model, pairs = tiny(family), items(tiny(family), size=4)
    asked = choices(model, pairs)
    network = model.masked_lm() if model.is_masked else model.causal_lm()
    two = [network(torch.tensor([q.row.ids])).logits[0, q.place, q.pieces] for q in asked]
    wanted = [float(good - bad) for good, bad in two]
    assert len(wanted) == 4 and odds(model, pairs) == pytest.approx(wanted, abs=1e-3)
    for layer in range(3):
        x = layers.layer_of(model, [q.row for q in asked], layer)
        assert likelihood.log_odds(model, asked, layer, x) == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize("family", ["bert", "distilbert", "gpt2"])
@pytest.mark.parametrize("scoring", ["sentence", "difference"])
def test_edits_by_pair_equal_one_model_for_each(tiny, family, scoring):
    model = tiny(family)
    pairs = items(model, size=4).iloc[[0, 1, 2, 3, 0, 1, 0]].reset_index(drop=True)
    number = helpers.direction(model, SENTENCES, "NOUN:Number", layer=1, method="leace")
    own = [
        model.patched(1, word=1, source=pairs.source[0]),
        model.patched(2, word=4, source=pairs.source[1]).erased(number),
        model.erased(number).patched(2, word=1, source=pairs.source[2]),
        model.edited(3, lambda x: x - x.mean(0)),
        model.patched(1, word=1, source=pairs.source[0], along=number),
        model.edited(0, lambda x: 2 * x, word=1),
        model,
    ]
    together = helpers.prefer(lambda pair: own[pair.Index], pairs, scoring=scoring)
    alone = [helpers.prefer(m, pairs[i : i + 1], scoring=scoring).bad[i] for i, m in enumerate(own)]
    assert list(together.bad) == pytest.approx(alone, abs=1e-3)
    assert together.bad[[0, 4, 6]].sort_values().diff().min() > 2e-3  # beyond that tolerance


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_a_whole_word_at_layer_0_is_the_source_and_so_is_the_answers_place_at_the_top(tiny, family):
    model, same = tiny(family), SENTENCES[0].with_word(1, "the")
    base = SENTENCES[0].with_word(1, "a")
    pair, theirs = ([(s, s.with_word(5, "are"))] for s in (base, same))
    wanted = odds(model, theirs)
    assert odds(model, pair) != pytest.approx(wanted, abs=0.01)
    assert odds(model.patched(0, word=1, source=same), pair) == pytest.approx(wanted, abs=1e-3)
    last = model.patched(3, word=5 if model.is_masked else 4, source=same, masks=True)
    assert odds(last, pair) == pytest.approx(wanted, abs=1e-3)


def test_patches_are_stored_by_all_that_they_depend_on_and_functions_never(tiny, tmp_path):
    model, pairs = tiny(), items(tiny(), size=4)
    number = helpers.direction(model, SENTENCES, "NOUN:Number", layer=1)
    usual = {"word": 1, "source": pairs.source[0], "along": number}
    other = replace(number, reader=number.axis.roll(1))
    changes = [{}, {"word": 4}, {"source": pairs.source[1]}, {"along": other}, {"masks": True}]
    models = [model.patched(1, **usual | change) for change in changes]
    models += [model.patched(2, **usual), model.erased(number), model.erased(number, word=1)]
    with memo.using(memo.Store(tmp_path)) as store:
        for own in [*models, model.patched(1, **usual), model.edited(1, lambda x: x)]:
            helpers.prefer(own, pairs)
    assert len(store.used) == len(models)


def test_a_function_must_give_one_model(tiny):
    with pytest.raises(helpers.InputError, match="one model for all pairs"):
        helpers.prefer(lambda pair: tiny(["bert", "gpt2"][pair.Index]), [("a b", "b a")] * 2)


def test_a_source_differs_in_one_noun_of_the_other_value(tiny, english):
    pairs = helpers.interchanges(tiny(), english.sentences, "Number", bank=english, size=20)
    nouns = {p.good_sentence_.words[p.noun]: p.value for p in pairs.itertuples()}
    assert list(pairs.value.value_counts()) == [10, 10] and (pairs.distance > 1).all()
    for p in pairs.itertuples():
        assert np.flatnonzero(np.not_equal(p.source.words, p.good_sentence_.words)) == [p.noun]
        assert nouns[p.source.words[p.noun]] != p.value
    assert helpers.interchanges(tiny(), english.sentences, "Gender", bank=english).empty


def test_arbitrary_answers_replace_the_forms_and_nothing_else(tiny):
    usual, other = items(tiny(), size=6), items(tiny(), size=6, answers=["the", "a"])
    assert list(usual.source) == list(other.source)
    said = [[s.words[5] for s in other[side]] for side in ("good_sentence_", "bad_sentence_")]
    assert set(zip(other.value, *said, strict=True)) == {("Sing", "the", "a"), ("Plur", "a", "the")}


@pytest.mark.parametrize("method", ["means", "probe", "leace", "das", "random"])
def test_a_direction_points_to_the_second_value_and_never_sees_a_lemma_left_out(tiny, method):
    def find(sentences, **options):
        return helpers.direction(
            tiny(), sentences, "NOUN:Number", layer=1, method=method, **options
        )

    number = find(SENTENCES, without={"key"})
    assert float(number.axis.norm()) == pytest.approx(1) and number.gap > 0
    x = torch.randn(5, 32, generator=torch.Generator().manual_seed(0))
    assert number.offset(number.moved(x, 2.0)) == pytest.approx([2] * 5, abs=1e-3)
    more = SENTENCES + agreeing("wug wug")
    unseen, seen = (find(more, without=own).middle for own in ({"key", "wug"}, {"key"}))
    assert torch.allclose(unseen, number.middle, atol=1e-3)
    assert not torch.allclose(seen, number.middle, atol=1e-3)


def test_leace_leaves_no_trace_and_changes_less_than_the_means(tiny):
    nouns = torch.tensor(
        np.concatenate([x[[1, 4]] for x in tiny().vectors(SENTENCES, 1, spacing="written")])
    )
    plural = torch.tensor(["Plur" in s.feats[i] for s in SENTENCES for i in (1, 4)])
    change = {}
    for method in ("means", "leace"):
        number = helpers.direction(tiny(), SENTENCES, "NOUN:Number", layer=1, method=method)
        left = number.moved(nouns, 0.0)
        assert (left[plural].mean(0) - left[~plural].mean(0)).norm() < 1e-3 * number.gap
        change[method] = (left - nouns).square().mean()
    assert change["leace"] < 0.9 * change["means"]


def test_the_search_turns_a_real_models_verbs_better_than_the_means(english):
    model, sentences = helpers.Model("distilgpt2"), english.sentences
    pairs = helpers.interchanges(model, sentences, "Number", bank=english, size=16)
    after = {}
    for method in ("random", "means", "das"):
        found = helpers.direction(
            model, sentences, "NOUN:Number", layer=2, method=method, without=set(pairs.lemma)
        )
        after[method] = odds(interchange(model, found, 2), pairs).mean()
    assert after["random"] == pytest.approx(odds(model, pairs).mean(), abs=0.1)
    assert after["das"] < after["means"] < after["random"] - 1


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"layer": 3, "method": "das"}, "any layer but the last"),
        ({"answers": ["the", "a"]}, 'Only the method "das"'),
        ({"method": "das", "answers": ["the"]}, "two different words"),
        ({"method": "das", "answers": ["xqzzy", "a"]}, "each one piece"),
        ({"method": "dass"}, "das"),
    ],
)
def test_a_direction_refuses_what_it_cannot_find(tiny, options, cause):
    with pytest.raises(helpers.InputError, match=cause):
        helpers.direction(tiny(), SENTENCES, "NOUN:Number", **{"layer": 1} | options)


def test_the_dial_turns_a_real_models_verb_at_any_value(english):
    model = helpers.Model("bert-base-cased")
    number = helpers.direction(model, english.sentences, "NOUN:Number", layer=4)
    for text in ("The key to the cabinets is rusty.", "She likes apples.", "The dog barks at me."):
        found = dial.shares(model, number, text, [-1, 0.3, 3])
        low, middle, high = found.probability.iloc[3:]  # of the plural
        assert low < middle < high and high - low > 0.1


@pytest.mark.parametrize(
    "text, subject, forms",
    [
        ("She likes apples.", "She", "likes like"),
        ("The bird sings.", "bird", "sings sing"),
        ("The dog barks at the mailman.", "dog", "barks bark"),
        ("The dog near the cats barks.", "dog", "barks bark"),
        ("John Smith teaches chemistry.", "Smith", "teaches teach"),
        ("The man who likes cats is here.", "man", "is are"),
        ("The babies cry.", "babies", "cries cry"),
    ],
)
def test_everyday_sentences_have_a_subject_and_a_verb(text, subject, forms):
    found = subjects.agreeing(text)
    assert (found.sentence.words[found.subject], found.forms) == (subject, forms.split())


@pytest.mark.parametrize(
    "text, cause",
    [
        ("I like tea.", "by person"),
        ("The cat and the dog are asleep.", "only part of its subject"),
        ("The key fell.", "“fell” is the same in the singular and the plural"),
        ("Is the dog asleep?", "comes before its subject"),
        ("It's raining.", "in full"),
        ("The big red house.", "no subject with a verb"),
    ],
)
def test_other_sentences_get_the_true_reason(text, cause):
    with pytest.raises(helpers.InputError, match=cause):
        subjects.agreeing(text)


def test_a_move_reaches_its_parse_within_the_probes_subspace():
    generator = torch.Generator().manual_seed(0)
    x, matrix = torch.randn(1, 5, 64, generator=generator), torch.eye(64)[:, :8] / 2
    wanted = torch.from_numpy(trees.distances([[2, 0, 2, 5, 3]])).float()
    move = parses.towards(x, matrix, wanted, (torch.arange(5) != 3)[:, None])
    assert not move[0, 3].any() and move[0, 2].any()
    assert (squared_distances((x + move) @ matrix) - wanted).abs().max() < 0.3
    assert move[..., 8:].abs().max() < 1e-6
    axes = torch.linalg.qr(torch.randn(64, 64, generator=generator)).Q
    random = parses.scrambled(move, axes, torch.randn(64, generator=generator).sign())
    torch.testing.assert_close((random @ axes).abs(), (move @ axes).abs())
    assert not torch.allclose(random, move, atol=0.01)


def test_the_two_parses_differ_and_the_idle_one_moves_one_phrase():
    items = parses.ambiguous(20)
    assert len({" ".join(item.words) for item in items}) == 40
    for item in items:
        assert item.singular != item.plural and np.not_equal(item.singular, item.idle).sum() == 1
        assert all(trees.distances([t]).max() < len(t) for t in (item.singular, item.plural))
