import http.server

import pytest

import helpers
from helpers.library.corpus import datasets, download, ud
from helpers.library.corpus.splitting import SplitWarning
from helpers.library.errors import UnavailableError

CODES = {"Norwegian": "no", "Czech": "cs", "Russian": "ru"}
SENTENCES = datasets.showcase()


@pytest.fixture
def publish(served, empty_cache, monkeypatch):
    """Serves a treebank with twelve sentences in each named file."""
    folder, address = served
    monkeypatch.setenv("COLORLESS_MIRROR", address)
    register = folder / "UniversalDependencies/docs-automation/master"
    register.mkdir(parents=True)
    codes = "".join(f"{language}:\n  lcode: {code}\n" for language, code in CODES.items())
    (register / "codes_and_flags.yaml").write_text(codes)

    def write(stem, *splits):
        for i, split in enumerate(splits):
            path = folder / f"UniversalDependencies/UD_{stem}-ud-{split}.conllu"
            helpers.write_treebank(SENTENCES[i : i + 12], path)

    return write


@pytest.fixture
def hang_up(monkeypatch):
    """From now on, the server drops every request, or those for one file."""
    serve = http.server.SimpleHTTPRequestHandler.do_GET

    def start(name=""):
        def answer(handler):
            return None if name in handler.path else serve(handler)

        monkeypatch.setattr(http.server.SimpleHTTPRequestHandler, "do_GET", answer)

    return start


def test_any_treebank_by_name_and_release(publish):
    publish("Norwegian-Bokmaal/r2.14/no_bokmaal", "test")
    assert list(ud.fetch_ud("UD_Norwegian-Bokmaal@2.14")) == ["test"]
    with pytest.raises(UnavailableError, match="name and release"):
        ud.fetch_ud("Norwegian-Bokmaal@2.3")
    with pytest.raises(helpers.InputError, match="no language for Elvish-TDT"):
        ud.fetch_ud("Elvish-TDT")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "name, stem, parts",
    [
        ("German-HDT", "de_hdt", "a-1 a-2 b-1 b-2"),
        ("Russian-SynTagRus", "ru_syntagrus", "a b c"),
        ("Russian-Taiga", "ru_taiga", "a b c d e"),
        ("Czech-PDTC", "cs_pdtc", "ca ct ft la lt ma mt st va wt0 wt1 wt2"),
    ],
)
def test_a_training_set_in_parts(publish, served, name, stem, parts):
    trains = [f"train-{part}" for part in parts.split()]
    publish(f"{name}/r2.16/{stem}", "test", "dev", *trains)
    for source in (name, served[0] / f"UniversalDependencies/UD_{name}"):
        found = helpers.load_treebank(source)
        assert (found.test, found.dev, found.note) == (SENTENCES[:12], SENTENCES[1:13], "")
        assert len(found.train) == 12 * len(trains)


@pytest.mark.parametrize("splits", [["test"], ["train", "test"], ["dev", "test"]])
def test_a_cached_treebank_that_lacks_a_split_loads_offline(publish, hang_up, splits):
    publish("Norwegian-Bokmaal/r2.16/no_bokmaal", *splits)
    with pytest.warns(SplitWarning):
        online = helpers.load_treebank("Norwegian-Bokmaal")
        hang_up()
        assert helpers.load_treebank("Norwegian-Bokmaal") == online


@pytest.mark.parametrize("lost", ["train-b", "dev", "test"])
def test_a_broken_off_download_is_not_taken_for_the_whole(publish, hang_up, lost):
    publish("Russian-Taiga/r2.16/ru_taiga", "train-a", "train-b", "dev", "test")
    for name in (lost, ""):
        hang_up(name)
        with pytest.raises(UnavailableError, match="connection"):
            ud.fetch_ud("Russian-Taiga")


def test_pinning_part_of_a_treebank_keeps_its_train_file(publish, monkeypatch):
    listed = "UniversalDependencies/UD_Chinese-GSDSimp/r2.16/zh_gsdsimp-ud-test.conllu"
    monkeypatch.setattr(download, "manifest", lambda: {listed: {"sha256": None}})
    publish("Chinese-GSDSimp/r2.16/zh_gsdsimp", "train", "dev", "test")
    assert list(ud.fetch_ud("Chinese-GSDSimp")) == ["train", "dev", "test"]
