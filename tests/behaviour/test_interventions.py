import numpy as np
import pytest
import torch

import helpers
from helpers.library.behaviour import directions, parses, swaps
from helpers.library.behaviour.agreement import VERB
from helpers.library.behaviour.cloze import Choice, Pass
from helpers.library.encoding.edits import Direction
from helpers.library.probing import trees
from helpers.library.probing.kinds import squared_distances
from helpers.machinery.display import dial

FAMILIES = ["bert", "roberta", "distilbert", "gpt2", "llama", "gpt_neox"]
OWN = [Choice([2, 50, 60, 4, 70, 3], 3, (80, 90)), Choice([2, 51, 4, 3], 2, (81, 91))]
SOURCE = [Choice([2, 55, 65, 4, 75, 3], 3, (80, 90)), Choice([2, 56, 4, 3], 2, (81, 91))]


@pytest.fixture(scope="module")
def english():
    return helpers.load_language("sample")


@pytest.mark.parametrize("family", FAMILIES)
def test_a_pass_gives_the_models_own_log_odds(tiny, family):
    model = tiny(family)
    found = Pass(model, OWN, 0).log_odds(0)
    network = model.masked_lm() if model.is_masked else model.causal_lm()
    for choice, odds in zip(OWN, found, strict=True):
        first, second = network(torch.tensor([choice.ids])).logits[0, choice.place, choice.options]
        torch.testing.assert_close(odds, first - second, atol=1e-4, rtol=0)


@pytest.mark.parametrize("family", FAMILIES)
def test_an_empty_edit_changes_nothing_and_a_whole_layer_gives_the_source(tiny, family):
    own, source = (Pass(tiny(family), choices, 2) for choices in (OWN, SOURCE))
    assert not torch.allclose(own.log_odds(0), source.log_odds(0), atol=0.01)
    for layer in range(3):
        torch.testing.assert_close(own.log_odds(layer), own.log_odds(0))
        torch.testing.assert_close(own.log_odds(layer, source.states[layer]), source.log_odds(0))


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_a_studys_swap_equals_the_plain_edit(tiny, english, family):
    study = helpers.Swaps(tiny(family), english, "Number", layers=[1], size=3)
    found = study.measure().query(
        "version == 'real' and edit == 'direction' and position == 'noun'"
    )
    number = study.contrast.direction(1)
    assert len(found) == len(study) == 3 and (found.before != found.after).any()
    for row, trial in zip(found.itertuples(), study.trials["real"], strict=True):
        item = trial.item
        pair = helpers.agreement_pairs([item.sentence], kind=VERB).query("noun == @item.noun")
        mirrored = study.model.edited(
            1, lambda x: x - 2 * number.offset(x.mean(0)) * number.axis, word=item.noun
        )
        scores = helpers.prefer([study.model, mirrored], pair, scoring="difference")
        assert list(scores.good - scores.bad) == pytest.approx([row.before, row.after], abs=0.006)


def test_an_edit_mirrors_the_noun_and_its_controls_are_as_large():
    x, source = torch.randn(2, 2, 4, 8, generator=torch.Generator().manual_seed(0))
    direction = Direction(0, *directions.between_means(x[0], torch.arange(4) > 1))
    places = dict(zip(["noun", "other noun", "agreeing word"], torch.eye(4), strict=False))
    at = {name: row.expand(2, 4)[..., None] for name, row in places.items()}
    found = swaps.edited(x, source, at, direction, {"random": torch.eye(8)[0]})
    swapped = found["direction", "noun"]
    torch.testing.assert_close(direction.offset(swapped[:, 0]), -direction.offset(x[:, 0]))
    torch.testing.assert_close(swapped[:, 1:], x[:, 1:])
    sizes = [(found[name, "noun"] - x).norm(dim=(1, 2)) for name in ("direction", "random")]
    torch.testing.assert_close(*sizes)
    torch.testing.assert_close(found["whole vector", "noun"][:, 0], source[:, 0])


def test_a_direction_is_not_fitted_on_the_items_lemmas(tiny, english):
    study = helpers.Swaps(tiny(), english, "Number", layers=[1], size=12)
    train, lemmas = english.treebank.train, {t.lemma for v in study.trials.values() for t in v}
    unseen, seen = (
        directions.Contrast(tiny(), train, "Number", without).direction(1).axis
        for without in (lemmas, ())
    )
    assert torch.equal(study.contrast.direction(1).axis, unseen) and not torch.equal(unseen, seen)


def test_a_study_refuses_what_it_cannot_measure(tiny, english):
    with pytest.raises(helpers.InputError, match="from layer 0 to 2"):
        helpers.Swaps(tiny(), english, "Number", layers=[3], size=4)
    with pytest.raises(helpers.InputError, match="English has no items for Gender"):
        helpers.Swaps(tiny(), english, "Gender", layers=[1], size=4).measure()


def test_the_dial_turns_a_real_models_verb(english):
    contrast = directions.Contrast(helpers.Model("distilgpt2"), english.sentences, "Number")
    for text in ("The key to the cabinets is rusty.", "The blorfs near the wug have vanished."):
        found = dial.shares(contrast, english.paradigms, text, 1, [-3, 3])
        low, high = found.query("number == 'plural'").probability
        assert low < high
    with pytest.raises(helpers.InputError, match="No verb here agrees"):
        dial.shares(contrast, english.paradigms, "The key fell.", 1, [0])


def test_a_move_reaches_its_parse_within_the_probes_subspace():
    generator = torch.Generator().manual_seed(0)
    x, matrix = torch.randn(1, 5, 64, generator=generator), torch.eye(64)[:, :8] / 2
    wanted = torch.from_numpy(trees.distances([[2, 0, 2, 5, 3]])).float()
    move = parses.towards(x, matrix, wanted)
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
