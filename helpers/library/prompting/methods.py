"""The ways of answering a task's test items. A new one is a function and a line in `METHODS`."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_softmax

from helpers.library.corpus.sentence import words_of
from helpers.library.encoding import vectors
from helpers.library.encoding.devices import mixed_precision
from helpers.library.encoding.models import Model
from helpers.library.encoding.pieces import as_read
from helpers.library.errors import require_known
from helpers.library.prompting import attachments, classifiers, decoders, prompts, training
from helpers.library.prompting.pet import PatternModel, Pet, accuracy
from helpers.library.prompting.splits import Data
from helpers.library.prompting.tasks import Task
from helpers.library.prompting.training import TuningRecipe
from helpers.library.store.cache import digest

Answer = tuple[np.ndarray, dict[str, Any]]  # [test items, labels] scores, and what dev chose


@dataclass(frozen=True)
class Asking:
    model: Model
    data: Data
    verbalizer: str
    recipe: TuningRecipe
    seed: int

    @property
    def words(self) -> list[str]:
        return self.data.task.words(self.verbalizer, self.data.labels)

    @property
    def patterns(self) -> list[str]:
        return self.data.task.patterns_for(self.verbalizer)

    @property
    def rival_words(self) -> list[str]:
        """The paper sets terms against context words, where a task has both."""
        both = self.verbalizer == "terms" and self.data.task.context
        return ["terms", "context"] if both else [self.verbalizer]

    def through(self, pattern: str, *, trained: bool = True) -> PatternModel:
        seed = 1000 * self.seed if trained else None
        return PatternModel(self.model, self.data, pattern, self.words, self.recipe, seed)

    def pet(self) -> Pet:
        return Pet(self.model, self.data, self.verbalizer, self.recipe, self.seed)


def plainly(classify: Callable[..., np.ndarray], *clues: Any) -> Callable[[Asking], Answer]:
    """A classifier that needs no model."""
    return lambda a: (classify(a.data, a.data.test, *clues), {})


def probe(a: Asking) -> Answer:
    scores, layer = classifiers.target_probe(a.model, a.data, a.data.test)
    return scores, {"layer": layer}


def probe_determiner(a: Asking) -> Answer:
    scores, layer = classifiers.determiner_probe(a.model, a.data, a.data.test)
    return scores, {"layer": layer}


def zero_shot(a: Asking, *, calibrate: bool = False) -> Answer:
    """No training, and the best pattern on dev. Calibration removes each label's mean logit."""
    asked = [a.through(pattern, trained=False) for pattern in a.patterns]
    dev = [one.logits(a.data.dev) for one in asked]
    offsets = [logits.mean(0) * calibrate for logits in dev]
    best = np.argmax(
        [accuracy(d - o, a.data.gold(a.data.dev)) for d, o in zip(dev, offsets, strict=True)]
    )
    return asked[best].logits(a.data.test) - offsets[best], {"pattern": a.patterns[best]}


def fine_tune(a: Asking) -> Answer:
    """A classification head on the sentence and the word, with no pattern."""
    train, test = (prompts.plain(a.model, items) for items in (a.data.train, a.data.test))
    net = training.network(a.model, len(a.data.labels), a.recipe, train, a.seed)
    training.fit(net, a.model, train, a.data.gold(a.data.train), a.recipe, a.seed)
    return training.score(net, a.model, test, a.recipe), {}


def question(a: Asking, *, marked: bool = False, patient: bool = False) -> Answer:
    """One model, asked after the sentence with the task's first pattern."""
    asker = a.through(prompts.marked(a.patterns[0]) if marked else a.patterns[0])
    if not patient:
        return asker.logits(a.data.test), {}
    curve = asker.train_on()
    return asker.ask(a.data.test), {"curve": curve}


def in_place(a: Asking) -> Answer:
    """One model, with the mask directly after the word."""
    return a.through(a.data.task.in_place).logits(a.data.test), {}


def mask_before(a: Asking) -> Answer:
    """One model, with the mask directly before the word, where an agreeing word could stand."""
    return a.through(a.data.task.before).logits(a.data.test), {}


def longer(method: Callable[[Asking], Answer]) -> Callable[[Asking], Answer]:
    """With five times the passes: as many steps as five times the labels would bring."""
    return lambda a: method(replace(a, recipe=replace(a.recipe, epochs=5 * a.recipe.epochs)))


def combined(a: Asking) -> Answer:
    """The product of three opinions from the same labels: the mask, the probe and the letters."""
    linear, chosen = probe(a)
    letters = classifiers.surface(a.data, a.data.test, *classifiers.LETTERS)
    return log_softmax(mask_before(a)[0], axis=1) + linear + letters, chosen


def committee(a: Asking) -> Answer:
    """As `combined`, with a second mask for context words, and with no use of the dev labels."""
    letters = classifiers.surface(a.data, a.data.test, *classifiers.LETTERS)
    opinions = [letters, classifiers.stacked_probe(a.model, a.data, a.data.test)]
    for verbalizer in sorted({a.verbalizer, "context"}) if a.data.task.context else [a.verbalizer]:
        logits, _ = mask_before(replace(a, verbalizer=verbalizer))
        opinions.append(log_softmax(logits, axis=1))
    return np.sum(opinions, axis=0), {}


def tree(a: Asking, *, english: bool = False) -> Answer:
    """Read the answer off a labelled probe, which has seen trees and none of the task's labels."""
    trees = attachments.english_trees() if english else attachments.own_trees(a.data)
    fitted = attachments.tree_probe(a.model, trees)
    chosen = {"layer": fitted.layer, "trees": fitted.training["train_sentences"]}
    return attachments.by_tree(fitted, a.data, a.data.test), chosen


def decoder(a: Asking, *, shots: int = 0, calibrate: bool = False) -> Answer:
    """Calibration removes each label's mean score on a few unlabelled items."""
    spare = a.data.unlabelled.head(30)
    asked = pd.concat([a.data.test, spare])
    scores, used = decoders.label_scores(a.model, a.data, a.words, asked, shots)
    test, rest = np.split(log_softmax(scores, axis=1), [len(a.data.test)])
    return test - rest.mean(0) if calibrate and len(rest) else test, {"shots": used}


def pet_ensemble(a: Asking) -> Answer:
    pet = replace(a.pet(), splits=("unlabelled", "test"))  # both, to spare a later student the work
    return pet.teacher("test"), {"patterns": pet.patterns.to_dict("records")}


def pet_student(a: Asking) -> Answer:
    pet = a.pet()
    return pet.student_logits(a.data.test), {"patterns": pet.patterns.to_dict("records")}


def all_words(a: Asking, *, large: bool = False) -> Answer:
    """Tables 13 and 14: a linear probe over all words, on the last layer."""
    sources = classifiers.all_words_sources(a.data, large=large)
    last = vectors.encode(a.model, words_of(a.data.pool), [a.model.layers])[a.model.layers]
    return classifiers.all_words_probe(last, a.data, sources, a.seed), {"sentences": len(sources)}


def all_words_after_pet(a: Asking) -> Answer:
    """Table 15: the larger probe, on the last layer of the student that is better on dev."""
    pets = [replace(a, verbalizer=words).pet() for words in a.rival_words]
    best = max(pets, key=Pet.student_on_dev) if pets[1:] else pets[0]
    tuned, network = copy.copy(a.model), best.student.encoder(a.model)
    tuned.encoder = lambda: network  # type: ignore[method-assign]
    sources = classifiers.all_words_sources(a.data, large=True)
    needed = sorted({*sources, *a.data.test.source})
    words = [a.data.pool[source].words for source in needed]
    with mixed_precision(a.model.device):
        last = vectors.compute(tuned, words, [a.model.layers])[a.model.layers]
    rows = dict(zip(needed, np.split(last, np.cumsum([len(w) for w in words])), strict=False))
    chosen = {"sentences": len(sources), "verbalizer": best.verbalizer}
    return classifiers.all_words_probe(rows, a.data, sources, a.seed), chosen


@dataclass(frozen=True)
class Method:
    answer: Callable[[Asking], Answer]
    recipe: str = ""  # "pet" or "lean", if it runs the masked model
    verbalized: bool = False
    seeded: bool = False
    learns: bool = True  # from the labelled items
    chooses: str = ""  # what it picks by the dev labels, such as "layer" or "patterns"
    student: bool = False
    decoder: bool = False  # needs one, and not a masked model
    builders: tuple[str, ...] = ()  # if it answers only such tasks, from a treebank
    written: bool = False  # encodes the pool's text as written
    version: int = 1  # raise it when the method's results change

    def suits(self, task: Task) -> bool:
        return not self.builders or (not task.items and task.builder in self.builders)

    def dev_labels(self, asking: Asking) -> int:
        """How many labels it spends besides the training set's."""
        spends = {"patterns": asking.recipe.dev_choice}
        spends["student"] = spends["patterns"] or len(asking.rival_words) > 1
        return len(asking.data.dev) * spends.get(self.chooses, bool(self.chooses))

    def also_reads(self, asking: Asking) -> list[Any]:
        """What its result depends on besides the weights and the words of the items and pool."""
        if self.decoder:
            return [asking.model.tokenizer.chat_template]
        if self.chooses == "student":
            return [asking.data.task.patterns_for(words) for words in asking.rival_words[1:]]
        if not self.written:
            return []
        read = as_read(asking.data.pool, "written")
        return [] if read == words_of(asking.data.pool) else [digest(read)]

    def result(self, asking: Asking) -> dict[str, Any]:
        scores, chosen = self.answer(asking)
        return {"predictions": scores.argmax(1).tolist(), **chosen}


_untrained = partial(Method, recipe="lean", verbalized=True, learns=False, chooses="pattern")
_tuned = partial(Method, recipe="lean", verbalized=True, seeded=True)
_pet = partial(_tuned, chooses="patterns")
_syntactic = partial(Method, learns=False, builders=attachments.BUILDERS)
_decoder = partial(Method, verbalized=True, decoder=True, version=2)
_FEATURES = ("feature",)
_patient = partial(_tuned, chooses="passes")
_after_pet = partial(_tuned, chooses="student", student=True, builders=_FEATURES)
METHODS = {
    "majority": Method(plainly(classifiers.majority)),
    "suffix": Method(plainly(classifiers.surface, classifiers.suffix)),
    "preceding_word": Method(plainly(classifiers.surface, classifiers.preceding_word)),
    "zero_shot": _untrained(zero_shot),
    "zero_shot_calibrated": _untrained(partial(zero_shot, calibrate=True)),
    "probe": Method(probe, written=True, chooses="layer"),
    "probe_determiner": Method(probe_determiner, written=True, builders=_FEATURES),
    "fine_tune": Method(fine_tune, "lean", seeded=True),
    "question": _tuned(question),
    "in_place": _tuned(in_place),
    "mask_before": _tuned(mask_before),
    "question_long": _tuned(longer(question)),
    "question_marked": _tuned(partial(question, marked=True)),
    "question_patient": _patient(partial(question, patient=True)),
    "question_marked_patient": _patient(partial(question, marked=True, patient=True)),
    "mask_before_long": _tuned(longer(mask_before)),
    "combined": _tuned(combined, written=True, chooses="layer"),
    "committee": _tuned(committee, written=True),
    "word_order": _syntactic(plainly(attachments.by_position)),
    "tree_english": _syntactic(partial(tree, english=True), written=True),
    "tree_own": _syntactic(tree, written=True),
    "decoder_zero_shot": _decoder(decoder, learns=False),
    "decoder_zero_shot_calibrated": _decoder(partial(decoder, calibrate=True), learns=False),
    "decoder_few_shot": _decoder(partial(decoder, shots=decoders.SHOTS)),
    "decoder_few_shot_calibrated": _decoder(partial(decoder, shots=decoders.SHOTS, calibrate=True)),
    "pet_ensemble": _pet(pet_ensemble, recipe="pet"),
    "pet": _pet(pet_student, recipe="pet", student=True),
    "pet_lean_ensemble": _pet(pet_ensemble),
    "pet_lean": _pet(pet_student, student=True),
    "all_words": Method(all_words, seeded=True, builders=_FEATURES),
    "all_words_large": Method(partial(all_words, large=True), seeded=True, builders=_FEATURES),
    "all_words_pet": _after_pet(all_words_after_pet, recipe="pet"),
    "all_words_pet_lean": _after_pet(all_words_after_pet),
}
STORED_AS = {"combined": "in_place_plus"}  # the name in its measurements' keys


def method_named(name: str) -> Method:
    return METHODS[require_known(name, METHODS, "method")]
