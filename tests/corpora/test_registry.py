from dataclasses import replace

import pytest

from casetag.corpora import sources
from casetag.corpora.download import locate
from casetag.corpora.registry import CORPORA, is_available, load_corpus, resolve
from casetag.errors import InputError, MissingDataError, SettingsError
from tests.corpora.support import sha256, zipped


def words(sentences):
    return [sentence.tokens[0] for sentence in sentences]


def parts(corpus):
    return corpus.train, corpus.dev, corpus.test


@pytest.fixture
def conll2003(folders, saved):
    for name, word in {"eng.train": "Ada", "eng.testa": "Bo", "eng.testb": "Cy"}.items():
        saved(f"-DOCSTART- -X- O O\n\n{word} NNP I-NP I-PER\n", f"own/conll2003/{name}")


@pytest.mark.parametrize("name", CORPORA)
def test_a_missing_corpus_says_where_to_put_it(folders, name):
    assert not is_available(name)
    with pytest.raises(MissingDataError, match=str(folders / "own")):
        load_corpus(name)


def test_a_corpus_is_downloaded_and_cut(server, monkeypatch):
    train = "".join(f"w{index} NN B-NP\n\n" for index in range(8_044))
    server.files["/c.zip"] = archive = zipped({"conll2000/train.txt": train, "conll2000/test.txt": "t DT O"})
    monkeypatch.setattr(
        sources, "CONLL2000", replace(sources.CONLL2000, url=f"{server.url}/c.zip", sha256=sha256(archive))
    )
    corpus = load_corpus("conll2000")
    assert (len(corpus.train), words(corpus.dev), corpus.test[0].tags) == (8_042, ["w8042", "w8043"], ["DT"])
    assert is_available("conll2000")


@pytest.mark.parametrize(
    ("layout", "content"),
    [
        ("own/ptb/treebank_3/parsed/mrg/wsj/{0:02}/wsj_{0:02}01.mrg", "( (S (CD {0})) )"),
        ("own/LDC99T42/wsj_{0:02}01.mrg", "( (S (CD {0})) )"),
        ("nltk/corpora/ptb/WSJ/{0:02}/WSJ_{0:02}01.MRG", "( (S (CD {0})) )"),
        ("own/treebank_3/tagged/pos/wsj/{0:02}/wsj_{0:02}01.pos", "=======\n\n[ {0}/CD ]\n"),
    ],
)
def test_the_penn_treebank_is_cut_by_section(folders, saved, layout, content):
    for section in range(9):
        saved(content.format(section), layout.format(section))
    assert [words(part) for part in parts(load_corpus("ptb-reduced"))] == [list("01234"), list("56"), list("78")]
    assert not is_available("ptb")
    with pytest.raises(MissingDataError, match="lacks sections 9, 10, "):
        load_corpus("ptb")
    for section in range(9, 25):
        saved(content.format(section), layout.format(section))
    train, dev, test = map(words, parts(load_corpus("ptb")))
    assert (len(train), dev, test) == (19, ["19", "20", "21"], ["22", "23", "24"])


def test_a_linked_copy_is_followed(folders, saved):
    for section in range(9):
        saved("( (S (UH Hi)) )", f"elsewhere/{section:02}/wsj_{section:02}01.mrg")
    (folders / "own/ptb").mkdir(parents=True)
    (folders / "own/ptb/wsj").symlink_to(folders / "elsewhere")
    assert is_available("ptb-reduced")


@pytest.mark.parametrize(
    "files",
    [
        ["conll2003/train.txt", "conll2003/valid.txt", "conll2003/test.txt"],
        ["conll_03/ner/eng.train", "conll_03/ner/eng.testa", "conll_03/ner/eng.testb"],
        ["CoNLL-2003/train.conll", "CoNLL-2003/dev.conll", "CoNLL-2003/test.conll"],
    ],
)
def test_conll_2003_is_found_under_its_usual_names(folders, saved, files):
    for name, word in zip(files, "abc", strict=True):
        saved(f"{word} NNP I-NP I-PER", f"own/{name}")
    assert [words(part) for part in parts(load_corpus("conll2003"))] == [["a"], ["b"], ["c"]]


def test_the_task_or_column_picks_other_labels(conll2003):
    options = [{}, {"task": "pos"}, {"column": 3}]
    assert [load_corpus("conll2003", **each).dev[0].tags for each in options] == [["I-PER"], ["NNP"], ["I-NP"]]
    with pytest.raises(SettingsError, match=r"no labels for the task 'ner'; these corpora do: .*wnut17"):
        load_corpus("brown", task="ner")


def test_brown_tags_lose_their_markers_and_documents_stay_whole(folders, saved):
    for name in [f"ca{number:02}" for number in range(1, 10)] + ["cr09"]:
        saved(f"\t{name}/nn-tl-hl la/fw-in+at-tl --/---hl isn't/bez*-nc\n" * 2, f"nltk/corpora/brown/{name}")
    corpus = load_corpus("brown")
    assert corpus.dev[0].tags == ["NN", "IN+AT", "--", "BEZ*"]
    assert [(len(part), len(set(words(part)))) for part in parts(corpus)] == [(16, 8), (2, 1), (2, 1)]


def test_wiki_trains_on_its_own_file_where_there_is_one(folders, saved):
    saved("".join(f"v{index} is here\n" for index in range(10)), "own/wiki/val_input.txt")
    for name in ("wiki/test.txt", "wikisplit/tune.tsv", "wikisplit/validation.tsv", "wikisplit/test.tsv"):
        saved("It is here", f"own/{name}")
    assert [len(part) for part in parts(load_corpus("wiki"))] == [12, 1, 1]
    saved("Full text", "own/wiki/input.txt")
    assert [words(part) for part in parts(load_corpus("wiki"))] == [["Full"], ["v9"], ["It"]]


def test_damaged_folds_are_an_error(folders, saved):
    saved("kera\tNN", "own/idn/Indonesian_Manually_Tagged_Corpus.tsv")
    saved("not an archive", "own/idn/dataset.tar.gz")
    with pytest.raises(InputError, match=r"dataset.tar.gz: the folds are damaged"):
        load_corpus("idn")


def test_an_argument_is_a_corpus_a_split_or_a_file(conll2003, folders, saved, monkeypatch):
    monkeypatch.chdir(folders)
    (folders / "conll2003").mkdir()
    assert words(resolve("conll2003", "test", encoding=None)) == ["Cy"]
    assert words(resolve("conll2003:dev", "test")) == ["Bo"]
    saved("mine\tNN", "brown")
    assert words(resolve("brown", "test")) == ["mine"]


@pytest.mark.parametrize(
    ("argument", "error", "message"),
    [
        ("conl2000", MissingDataError, "neither a file nor one of the corpora conll2000"),
        ("conll2000:valid", SettingsError, "choose from train, dev, test"),
        ("wikigold", SettingsError, "wikigold has no train split"),
    ],
)
def test_a_bad_argument_is_explained(folders, saved, argument, error, message):
    saved("Ada I-PER", "own/wikigold/wikigold.conll.txt")
    with pytest.raises(error, match=message):
        resolve(argument, "train")


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "tokens", "tags"),
    [
        ("conll2000", [190_717, 21_010, 47_377], 44),
        ("brown", [929_380, 115_415, 116_397], 188),
        ("treebank-sample", [81_793, 6_327, 5_964], 45),
        ("ud-en-ewt", [204_577, 25_147, 25_094], 17),
        ("ud-hu-szeged", [20_166, 11_418, 10_448], 16),
        ("idn", [184_345, 20_659, 51_618], 23),
        ("conll2002-es", [264_715, 52_923, 51_533], 9),
        ("conll2002-nl", [202_644, 37_687, 68_875], 9),
        ("uner-en-ewt", [204_579, 25_149, 25_097], 7),
        ("btc", [99_933, 15_023, 35_425], 7),
        ("wnut17", [62_730, 15_733, 23_394], 13),
        ("wikigold", [0, 0, 39_007], 5),
        ("wikineural-en", [241_089, 26_750, 267_155], 9),
        ("rev16-verbatim", [111_027, 21_453, 28_155], 0),
        ("mts-dialog", [138_130, 9_687, 21_937], 0),
        ("mts-notes", [50_522, 3_769, 7_935], 0),
        ("wikisplit", [167_456, 166_628, 167_853], 0),
    ],
)
def test_public_corpora_have_their_documented_sizes(name, tokens, tags):
    splits = parts(load_corpus(name))
    assert [sum(map(len, part)) for part in splits] == tokens
    assert len({tag for part in splits for sentence in part for tag in sentence.tags}) == tags


@pytest.mark.real_data
def test_section_f_has_its_two_thousand_tweets():
    assert len(load_corpus("btc").test) == 2_000


@pytest.mark.real_data
def test_the_indonesian_test_folds_cover_the_corpus_once():
    assert sum(len(sentence) for fold in range(1, 6) for sentence in load_corpus(f"idn-{fold}").test) == 256_622


@pytest.mark.real_data
def test_the_checksums_are_those_of_the_public_files():
    for resource in {resource for corpus in CORPORA.values() for resource in corpus.resources if not resource.members}:
        # Changelog's archive has none, since it is the files inside that are checked.
        assert resource.sha256 in (None, sha256(locate(resource).read_bytes())), resource.path
