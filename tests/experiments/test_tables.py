import csv
import errno
import shlex
from pathlib import Path

import pytest
from joblib.externals.loky import ProcessPoolExecutor

from casetag import Sentence, Tagger, load_corpus
from casetag.cli.guard import until_exit
from casetag.cli.main import build_app
from casetag.corpora.flavors import FLAVORS, PAPER_FLAVORS
from casetag.corpora.registry import Splits
from casetag.errors import SettingsError
from casetag.experiments import TABLES, Table, chart, reproduce
from casetag.experiments.kurniawan.tables import BLIND_TO_FLAVOR
from casetag.experiments.kuster import ner, pos
from casetag.experiments.lab import sample
from casetag.training import workers

RESULTS = Path(__file__).parents[2] / "results"
TINY = {"hidden_units": 4, "epochs": 1, "embeddings": ("words",), "encoder": "window", "decoder": "softmax"}


@pytest.mark.parametrize("name", TABLES)
def test_every_table_is_written_whole(name, trainings, tmp_path):
    table = reproduce(name, out=tmp_path, seeds=2)
    assert any(column.deviations for column in table.columns)
    _, *rows = csv.reader((tmp_path / f"{name}.csv").read_text().splitlines())
    # A spreadsheet would take a name such as "+ characters" for a formula.
    assert [row[0] for row in rows] == [f"'{row}" if row.startswith("+") else row for row in table.rows]
    assert {"command", "seeds", "epochs", "profile", "corpus", "embedding", "comparable"} <= set(table.setup)
    assert Table.load(tmp_path / f"{name}.json").to_markdown() == (tmp_path / f"{name}.md").read_text()
    assert {axes.get_title().partition(":")[0] for axes in chart(table).axes} == {
        one.panel for one in table.columns
    } - {""}


def test_each_seed_trains_each_network_again(trainings, tmp_path, charts):
    reproduce("table4", out=tmp_path, only=["cased", "truecase-test"], seeds=3, settings={"seed": 5})
    seeds = {label: settings.training.seed for label, (settings, _) in trainings.items()}
    assert seeds == {f"conll2000, cased, seed {seed}": seed for seed in (5, 6, 7)}
    assert (tmp_path / "table4.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", [name for name in TABLES if name.startswith("table")])
def test_on_a_cpu_networks_train_until_dev_stops_rising(name, trainings, tmp_path):
    reproduce(name, out=tmp_path, only=[{"table1": "wiki:test", "table6-cased": "web text"}.get(name, "cased")])
    assert all(one.training.epochs > 10 * one.training.patience > 0 for one, _ in trainings.values())


def test_a_record_names_the_command_with_what_this_machine_chose(trainings, tmp_path):
    table = reproduce("table6", out=tmp_path, seeds=2, only=["cased"])
    command = "make table6 SEEDS=2 CORPUS=wikineural-en ONLY=cased EMBEDDING=word2vec:word2vec-sample"
    assert table.record["command"] == command
    assert f"`{command}`" in table.to_markdown()


def test_a_records_command_trains_the_same_models(trainings, tmp_path):
    options = {"only": ["both"], "embeddings": ["glove:my vectors.txt"], "settings": {"prefix_lengths": [1, 2]}}
    program, *arguments = shlex.split(reproduce("table9", out=tmp_path, **options).record["command"])
    first = dict(trainings)
    trainings.clear()
    with until_exit:
        build_app(("reproduce",))([*arguments, "--out", str(tmp_path)], standalone_mode=False)
    assert (program, trainings) == ("casetag", first)


def test_table4_with_bert_is_the_papers_model_and_says_what_it_stands_for(trainings, tmp_path):
    table = reproduce("table4", out=tmp_path, only=["cased"], embeddings=["bert"])
    features = trainings["conll2000, cased"][0].features
    assert (features.embeddings, features.fine_tune) == (("bert",), False)
    assert "frozen BERT as a stand-in for ELMo" in table.title


def test_table4_trains_each_flavor_on_its_own_text(trainings, tmp_path):
    table = reproduce("table4", out=tmp_path)
    assert (tmp_path / "table4.csv").read_text().startswith("flavor,test_cased,test_uncased,average\n")
    assert table.rows == list(FLAVORS)
    assert table.setup["corpus"].startswith("conll2000")
    casings = {label.split(", ")[1]: settings.training.casing for label, (settings, _) in trainings.items()}
    assert casings == {name: name for name in FLAVORS if "truecase" not in name} | {"truecase-all": "cased"}
    assert trainings["conll2000, truecase-all"][1][0].tokens == ["We", "Met", "Bill"]
    assert table["test_cased"]["uncased"] == table["test_uncased"]["uncased"] == table["average"]["uncased"] == 90


def test_the_paper_profile_takes_the_papers_model_and_the_treebank(trainings, tmp_path, monkeypatch):
    monkeypatch.setattr(pos, "is_available", lambda name: True)
    assert reproduce("table4", out=tmp_path, profile="paper", only=["cased"]).setup["comparable"] == "yes"
    settings, _ = trainings["ptb, cased"]
    assert (settings.features.embeddings, settings.network.hidden_units) == (("elmo",), 512)
    other = reproduce("table4", out=tmp_path, profile="paper", only=["cased"], embeddings=["glove"])
    assert other.setup["comparable"] == "in trend only, because it differs from the paper in the embedding"
    assert trainings["ptb, cased"][0].features.embeddings == ("glove",)


def test_an_embedding_that_is_not_here_is_not_run_until_asked_for(trainings, tmp_path):
    table = reproduce("table9", out=tmp_path, only=["cased"])
    assert table["glove"] == {"cased": None}
    assert any("make table9 EMBEDDING=glove" in note for note in table.notes)
    assert reproduce("table9", out=tmp_path, only=["cased"], embeddings=["glove:mine.txt"])["glove"]["cased"] > 0
    assert trainings["glove, cased"][0].features.embeddings == ("glove:mine.txt",)


def test_glove_of_another_width_is_labelled_and_is_not_the_papers(trainings, tmp_path, monkeypatch):
    monkeypatch.setattr(ner, "is_available", lambda name: True)
    options = {"out": tmp_path, "only": ["cased"], "embeddings": ["glove:glove-wiki-gigaword-50"]}
    table = reproduce("table9", **options)
    assert "GloVe (50-d)" in [column.title for column in table.columns]
    assert table.setup["comparable"].endswith("the corpus, the word2vec vectors, the GloVe vectors and the profile")
    assert reproduce("table6", profile="paper", **options).setup["comparable"].endswith("paper in the embedding")
    assert reproduce("table6", profile="paper", out=tmp_path, only=["cased"]).setup["comparable"] == "yes"


@pytest.mark.parametrize("file", sorted(RESULTS.glob("*table*.json")), ids=lambda file: file.stem)
def test_a_recorded_tables_files_agree(file):
    table = Table.load(file)
    assert table.to_markdown() == file.with_suffix(".md").read_text(encoding="utf-8")
    assert table.to_csv() == file.with_suffix(".csv").read_text(encoding="utf-8")


def test_licensed_text_is_not_run_and_has_stand_ins(trainings, tmp_path):
    scores = reproduce("table1", out=tmp_path)["word_f1_rare"]
    assert scores["ptb:test"] is None
    assert scores["conll2000:test"] is not None


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("table5", {}, "choose from table1"),
        ("table4", {"only": ["mixed"]}, f"choose from {PAPER_FLAVORS[0]}"),
        ("table4", {"settings": {"units": 3}}, "unknown setting"),
        ("idn-table2", {"corpus": "brown"}, "no choice of corpus"),
    ],
)
def test_a_wrong_choice_is_refused_before_any_training(name, options, message, trainings, tmp_path):
    with pytest.raises(SettingsError, match=message):
        reproduce(name, out=tmp_path, **options)
    assert not trainings


@pytest.mark.slow
def test_a_second_run_keeps_its_rows_and_other_settings_do_not(small_corpora, tmp_path, monkeypatch):
    first = reproduce("table4", out=tmp_path, settings=TINY, only=["cased", "truecase-test"])
    monkeypatch.setattr(Tagger, "fit", lambda *args, **options: pytest.fail("trained again"))
    assert reproduce("table4", out=tmp_path, settings=TINY, only=["cased", "truecase-test"]) == first
    with pytest.raises(pytest.fail.Exception, match="trained again"):
        reproduce("table4", out=tmp_path, settings=TINY | {"seed": 1}, only=["cased"])
    assert Table.load(tmp_path / "table4.json")["average"] == first["average"]


@pytest.mark.parametrize("ending", [".csv", ".md", ".json"])
def test_a_full_disk_leaves_the_earlier_table_whole(trainings, tmp_path, monkeypatch, ending):
    def write_text(path, text, **options):
        if path.suffix == ending:
            raise OSError(errno.ENOSPC, "No space left on device")
        path.write_bytes(text.encode())

    reproduce("table4", out=tmp_path, only=["cased"])
    earlier = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Path, "write_text", write_text)
        reproduce("table4", out=tmp_path)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == earlier
    assert reproduce("table4", out=tmp_path).rows == Table.load(tmp_path / "table4.json").rows == list(FLAVORS)


def test_a_table_that_was_cut_short_trains_only_what_is_missing(small_corpora, tmp_path, monkeypatch):
    saves, save = [], Tagger.save

    def save_or_stop(tagger, folder):
        saves.append(folder)
        if len(saves) == 3:
            raise KeyboardInterrupt
        save(tagger, folder)

    monkeypatch.setattr(Tagger, "save", save_or_stop)
    options = {"out": tmp_path, "only": ["majority", "memo", "memo-frequent"]}
    with pytest.raises(KeyboardInterrupt):
        reproduce("idn-table2", **options)
    assert not (tmp_path / "idn-table2.json").exists()
    assert reproduce("idn-table2", **options).rows == options["only"]
    assert saves[3:] == saves[2:3]


@pytest.mark.slow
def test_jobs_divide_the_gpus_and_train_the_same_models(small_corpora, tmp_path, monkeypatch):
    shares = []

    def pool(*arguments, env, **options):
        shares.append(env["CUDA_VISIBLE_DEVICES"])
        return ProcessPoolExecutor(*arguments, env=env, **options)

    monkeypatch.setattr(workers, "visible_gpus", lambda: ["4", "5", "6", "7"])
    monkeypatch.setattr(workers, "ProcessPoolExecutor", pool)
    one, two = (reproduce("idn-table2", out=tmp_path / str(jobs), only=["crfsuite"], jobs=jobs) for jobs in (1, 2))
    assert shares == ["4,6", "5,7"]
    assert one.columns == two.columns
    assert one["f1"]["crfsuite"] == 100


def test_the_leak_puts_every_test_sentence_in_training():
    sentences = [Sentence([f"Word{number}"], ["NN"]) for number in range(100)]
    leaky = pos.leaky_splits(Splits("sound", sentences[:80], sentences[80:90], sentences[90:]))
    assert len(leaky.test) == 20
    assert {one.tokens[0].lower() for one in leaky.test} <= {one.tokens[0] for one in leaky.train}


def test_leaving_out_mentions_keeps_the_other_spans():
    tweet = Sentence(["@", "ann", "in", "Oslo", "@bo"])
    tags = ["B-PER", "B-PER", "O", "B-LOC", "B-PER"]
    assert ner.without_mentions([tweet], [tags]) == [["O", "O", "O", "B-LOC", "O"]]


def test_the_share_of_entities_without_capitals():
    sentence = Sentence(
        ["de", "Gaulle", "met", "nato", "and", "Bo", "Li"], ["B-P", "I-P", "O", "B-O", "O", "B-P", "B-P"]
    )
    assert ner.share_without_capitals([sentence]) == 25


def test_a_sample_is_fixed_and_within_its_cap():
    sentences = [Sentence([str(number)] * 3) for number in range(50)]
    assert sample(sentences, 31) == sample(sentences, 30) != sentences[:10]
    assert len(sample(sentences, 31)) == 10
    assert sample(sentences, 150) == sample(sentences, None) == sentences


@pytest.mark.parametrize("preset", BLIND_TO_FLAVOR)
def test_no_flavor_changes_what_these_learn(preset):
    train = [Sentence(["Bill", "paid"], ["NNP", "VB"]), Sentence(["the", "bill", "came"], ["DT", "NN", "VB"])] * 3
    test = [["Bill", "came"], ["THE", "BILL"], ["Unseen", "bill"]]
    cased, drawn = (Tagger(preset=preset, casing=name).fit(train, train).predict(test) for name in ("cased", "random"))
    assert cased == drawn


@pytest.mark.real_data
def test_the_indonesian_baselines_are_exactly_the_papers(tmp_path):
    reproduce("idn-table2", out=tmp_path, only=["majority", "memo", "memo-frequent"])
    expected = "method,f1,std\nmajority,9.39,0.21\nmemo,90.62,0.82\nmemo-frequent,94.39,0.15\n"
    assert (tmp_path / "idn-table2.csv").read_text() == expected
    assert sum(map(len, load_corpus("idn-1").test)) == 51_618
