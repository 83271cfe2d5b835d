"""What readers see in place of the codes for the ways of answering a grammar question."""

from collections.abc import Iterable

import pandas as pd

from helpers.library.pictures.names import MODELS

GUESSING, PAPER = "guessing", "the paper's"

# A method's code, its plain name, and what it does.
METHODS = {
    "majority": (GUESSING, "Always gives the commonest training label."),
    "suffix": ("last letters", "A classifier on the word's ending. No language model."),
    "preceding_word": ("previous word", "A classifier on the word before. No language model."),
    "zero_shot": ("untrained question", "Asks with the pattern that is best on dev."),
    "zero_shot_calibrated": (
        "untrained, calibrated",
        "The untrained question, less the model's general liking for each label on dev.",
    ),
    "probe": ("probe", "A classifier on the word's vector, at the layer that is best on dev."),
    "probe_determiner": ("probe with determiner", "A probe that reads the determiner too."),
    "fine_tune": ("plain fine-tuning", "Trains the model on sentence and word, with no pattern."),
    "question": ("question at the end", "Trains the model to fill a mask after the sentence."),
    "in_place": ("mask after the word", "Trains it to fill a mask just after the word."),
    "mask_before": ("mask before the word", "Trains it to fill a mask just before the word."),
    "question_long": ("question, trained longer", "The question, with five times the steps."),
    "mask_before_long": ("mask, trained longer", "The mask before, with five times the steps."),
    "combined": ("three opinions", "Multiplies the mask before, the probe and the letters."),
    "committee": ("committee", "Multiplies masks, a probe and the letters, with no dev labels."),
    "word_order": ("word order", "Three rules on parts of speech. No language model."),
    "tree_english": ("English trees", "Looks in the tree of a probe that learnt from English."),
    "tree_own": ("own-language trees", "The same, from trees of the task's own language."),
    "decoder_zero_shot": ("no examples", "Puts the question to a decoder."),
    "decoder_zero_shot_calibrated": (
        "no examples, calibrated",
        "The same, less the decoder's general liking for each label.",
    ),
    "decoder_few_shot": ("with examples", "Shows a decoder solved examples first."),
    "decoder_few_shot_calibrated": (
        "with examples, calibrated",
        "The same, less the decoder's general liking for each label.",
    ),
    "pet_ensemble": ("published PET's teacher", "The pooled patterns of the published recipe."),
    "pet": ("published PET", "PET's student, by the published recipe."),
    "pet_lean_ensemble": ("lean PET's teacher", "The pooled patterns of the lean recipe."),
    "pet_lean": ("lean PET", "PET's student, by the lean recipe."),
    "all_words": ("smaller probe", "Labels every word, from the training items' sentences."),
    "all_words_large": ("larger probe", "The same, from about a thousand sentences."),
    "all_words_pet": ("probe after published PET", "The larger probe, on that student."),
    "all_words_pet_lean": ("probe after lean PET", "The larger probe, on that student."),
}
LABEL_WORDS = {
    "terms": "grammatical terms",
    "context": "context words",
    "arbitrary": "arbitrary words",
    "permuted": "swapped terms",
}


def name(method: str) -> str:
    return METHODS[method][0] if method in METHODS else method


def model_name(model: str) -> str:
    return MODELS.get(model, model)


def key(methods: Iterable[str]) -> pd.DataFrame:
    """A table that says which code each name stands for."""
    wanted = set(methods)
    rows = [(*entry, code) for code, entry in METHODS.items() if code in wanted]
    rows += [(code, "", code) for code in sorted(wanted - set(METHODS))]
    return pd.DataFrame(rows, columns=["method", "what it does", "code"])
