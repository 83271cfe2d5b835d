from itertools import combinations

import pytest
from support import INPUTS, tree

from helpers import InputError
from helpers.library.corpus import datasets
from helpers.library.prompting import builders, splits, tasks
from helpers.library.store import paths
from helpers.machinery.running.questions import jobs, papers_tasks, read_sweep, reported
from helpers.machinery.running.settings import resolve

GERMAN = datasets.showcase("de")


def items(name, sentences=GERMAN):
    found = splits.candidates(tasks.load_tasks(name, ["de"])[0], sentences)
    return [" ".join(filter(None, row)) for row in found[["word", "other", "label"]].to_numpy()]


@pytest.mark.parametrize(
    "name, expected",
    [
        ("tense", ["schnitt past", "warten present"]),
        ("verb_number", ["schnitt singular", "warten plural"]),
        (
            "subject_object",
            ["Gärtner schnitt subject", "Rosen schnitt object", "Gäste warten subject"],
        ),
        ("particle", ["mit schnitt no", "ab schnitt yes", "auf warten no"]),
        ("pp_attachment", ["auf Terrasse warten yes", "auf Terrasse serviert no"]),
        ("passive", ["wird yes", "wird no"]),
    ],
)
def test_builders(name, expected):
    assert items(name) == expected


@pytest.mark.parametrize(
    "name, labels",
    [
        ("noun_number", "singular plural singular"),
        ("gender", "masculine feminine neuter"),
        ("case", "nominative accusative dative"),
        ("NOUN:Case", "Nom Acc Dat"),
    ],
)
def test_noun_features(name, labels):
    assert [item.split()[1] for item in items(name, GERMAN[:1])] == labels.split()


def test_repeated_targets_and_unclear_values_are_left_out():
    sentence = tree(
        "Haus/NOUN/0/root Haus/NOUN/1/nmod Tor/NOUN/1/nmod Weg/NOUN/1/nmod Hof/NOUN/1/nmod"
    )
    sentence.feats = ["Case=Nom", "Case=Acc", "Case=Acc,Nom", "_", "Case=Dat"]
    assert items("case", [sentence]) == ["Hof dative"]


def test_a_mood_makes_a_verb_finite_and_the_imperfect_is_past():
    sentence = tree("andaba/VERB/0/root")
    sentence.feats = ["Mood=Ind|Tense=Imp"]
    assert list(tasks.find_task("tense", "es").targets(sentence)) == [builders.Target(0, "past")]


@pytest.mark.parametrize(
    "name", [name for name in tasks.built_in() if not name.startswith("sample")]
)
def test_splits_follow_the_rules(mirror, name):
    for task in tasks.load_tasks(name):
        data = splits.build(task)
        parts = [getattr(data, split) for split in splits.SPLITS]
        assert (
            len(task.patterns) == 5
            and len(data.train) == task.sizes["train"]
            and min(map(len, parts)) >= 20
        )
        assert data.limited(train=100).train.equals(data.train.head(100))
        for column in ["sentence", "lemma"][: 1 + (name == "gender")]:
            assert not any(set(a[column]) & set(b[column]) for a, b in combinations(parts, 2))
        if task.builder == "feature":
            keys = [key for part in parts[:3] for key in zip(part.lemma, part.feats, strict=True)]
            assert len(keys) == len(set(keys))
        else:
            assert data.train.head(100).label.value_counts().tolist() == [50, 50]
        assert all(
            len(data.pool[i.source]) <= 50 and i.word.endswith(i.sentence[i.start : i.end])
            for i in data.test.itertuples()
        )


def test_the_published_plan_has_all_32_setups():
    planned = jobs(resolve({"profile": "paper"}))
    ours = {(j.language, j.task, j.labels, j.verbalizer) for j in planned if j.method == "pet_lean"}
    theirs = reported("prompting-accuracy").query("table < 8")[
        ["language", "task", "labels", "verbalizer"]
    ]
    assert ours == set(theirs.itertuples(index=False, name=None)) and len(ours) == 32


@pytest.mark.parametrize(
    "content, cause",
    [
        ("items: a.csv\npatterns: ['{sentence} {word}?']", "exactly one {mask}"),
        ("items: a.csv\npatterns: ['{sentense} {mask}']", "Did you mean 'sentence'"),
        ("paterns: []", "Did you mean 'patterns'"),
        ("languages: {de: {}}", "needs the options feature, target"),
        ("builder: pasive\nlanguages: {de: {}}", "Did you mean 'passive'"),
        ("builder: subject_object", "`languages` is missing"),
        ("items: a.csv\nlanguages: [de]", "`languages` must hold lines"),
        ("items: a.csv\nlanguages: {de: [a]}", "`languages`, `de` must hold lines"),
        ("items: a.csv\nlanguages: {de: {tset: 5}}", "under de.*Did you mean 'test'"),
        ("items: a.csv\nlanguages: {de: {test: many}}", "under de: `test` must be a whole number"),
        ("items: a.csv\npatterns: '{word} {mask}'", "`patterns` must be a list"),
        ("items: a.csv\npatterns:\n- {mask}", "`patterns`, entry 1 must be one text, in quotes"),
        ("options: {target: X, feature: Y, values: [a]}\nlanguages: {}", "each value a label"),
        ("format: 2", "format 2"),
        ("a: [", "not valid YAML"),
    ],
)
def test_faulty_task_files(tmp_path, content, cause):
    (path := tmp_path / "own.yaml").write_text(content)
    with pytest.raises(InputError, match=f"own.yaml.*{cause}"):
        tasks.load_tasks(str(path))


def test_a_flag_has_its_true_meaning_or_is_refused(tmp_path):
    def balanced(flag):
        path = tmp_path / f"own-{flag}.yaml"
        path.write_text(f"builder: subject_object\nbalanced: {flag}\nlanguages:\n  is:\n")
        return tasks.load_tasks(str(path), ["is"])[0].balanced

    assert list(map(balanced, ["y", "on", "TRUE", "off", "no"])) == [True] * 3 + [False] * 2
    with pytest.raises(InputError, match="`balanced`.*boolean"):
        balanced("ture")


def test_loosely_written_task_files(tmp_path):
    (path := tmp_path / "own.yaml").write_text(
        "builder: subject_object\noptions:\nterms:\nbalanced: Yes\nsplit_by_lemma: n\nlanguages:\n"
        "  is:\n  no: {treebanks: Norwegian-Bokmaal, labels: {yes, no}, test: 1_200, context: }\n"
        "  de: {unfinished: entry}"
    )
    icelandic, norwegian = tasks.load_tasks(str(path), ["is", "no"])
    assert icelandic.sizes == {"train": 100, "dev": 114, "test": 197, "unlabelled": 500}
    assert (norwegian.treebanks, norwegian.labels) == (["Norwegian-Bokmaal"], ["yes", "no"])
    assert norwegian.sizes["test"] == 1200 and norwegian.balanced and not norwegian.split_by_lemma


@pytest.mark.parametrize(
    "content, cause",
    [
        ("grid: []", "Did you mean 'grids'"),
        ("profile: quick", "`grids` is missing"),
        ("grids: [case]", "`grids`, entry 1 must hold lines"),
        ("grids: [{task: case}]", "Did you mean 'tasks'"),
        ("grids: [{model: gpt2, methods: probe}]", "Unknown key in a grid: 'methods'"),
        ("grids: []\nparameters: [a]", "`parameters` must hold lines"),
    ],
)
def test_faulty_sweep_files(tmp_path, content, cause):
    (path := tmp_path / "own.yaml").write_text(content)
    with pytest.raises(InputError, match=f"own.yaml.*{cause}"):
        read_sweep(path)


@pytest.mark.parametrize(
    "name, tag, feats, labels",
    [
        ("case", "NOUN", "Case=Ins Case=Dat Case=Xyz", "instrumental,dative,Xyz"),
        ("finnish_case", "NOUN", "Case=All Case=Ine", "allative,inessive"),
        ("gender", "NOUN", "Gender=Com Gender=Neut", "common,neuter"),
        ("noun_number", "NOUN", "Number=Dual Number=Ptan", "dual,plurale tantum"),
        ("verb_number", "VERB", "Mood=Ind|Number=Dual", "dual"),
        ("tense", "VERB", "Mood=Ind|Tense=Pqp Mood=Ind|Tense=Imp", "pluperfect,past"),
    ],
)
def test_a_built_in_task_has_every_value_of_the_treebank(name, tag, feats, labels):
    sentence = tree(" ".join(f"w{i}/{tag}/{i}/dep" for i in range(len(feats.split()))))
    sentence.feats = feats.split()
    found = splits.candidates(tasks.find_task(name, "Some-Treebank"), [sentence])
    assert found.label.tolist() == labels.split(",")


def test_a_users_task_file_keeps_its_own_values(tmp_path):
    (path := tmp_path / "case.yaml").write_text((paths.TASKS / "case.yaml").read_text())
    sentence = tree("a/NOUN/0/root b/NOUN/1/nmod")
    sentence.feats = ["Case=Ins", "Case=Dat"]
    assert items(str(path), [sentence]) == ["b dative"]


@pytest.mark.parametrize(
    "given, expected",
    [
        ({"tasks": "case,finnish_case"}, [["de", "case"], ["is", "case"]]),
        ({"tasks": "gender", "languages": "es,French-GSD"}, [["es", "gender"]]),
        ({"tasks": "sample_gender"}, []),  # also named gender, and also German
    ],
)
def test_only_the_papers_own_tasks_are_compared_with_it(given, expected):
    assert papers_tasks(jobs(resolve(given))).to_numpy().tolist() == expected


def test_too_few_items():
    with pytest.raises(InputError, match="Too few items.*train_sizes"):
        splits.build(tasks.load_tasks(str(INPUTS / "items.csv"))[0])
