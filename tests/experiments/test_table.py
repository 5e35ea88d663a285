from dataclasses import replace

import pytest

from casetag.errors import InputError
from casetag.experiments import Table, chart
from casetag.experiments.table import Column, Verdict, published
from casetag.metrics.bootstrap import Difference

TABLE = Table(
    "Scores",
    "flavor",
    ["cased", "both"],
    [
        Column("ours", {"cased": 91.234, "both": 95.0}, "ours", "mean"),
        Column("ELMo", {"cased": None, "both": None}, "elmo", "ELMo"),
        published("A paper", "theirs", {"cased": 90.0}, "mean"),
    ],
    {"profile": "cpu"},
    [Verdict("It helps.", "supported", ["both minus cased: +3.77"])],
)
ABOVE, AROUND, BELOW = Difference(1, 0.5, 2), Difference(0.2, -0.1, 0.5), Difference(-1, -2, -0.5)


def test_the_csv_file_has_only_our_figures():
    assert TABLE.to_csv() == "flavor,ours,elmo\ncased,91.23,\nboth,95.00,\n"


def test_markdown_labels_what_is_published_and_what_was_not_run():
    lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in TABLE.to_markdown().splitlines()]
    assert ["flavor", "ours", "ELMo", "theirs (published)"] in lines
    assert ["both", "95.00", "not run", ""] in lines
    assert "**Supported:** It helps." in TABLE.to_text()


def test_a_cell_of_several_seeds_is_their_mean_and_deviation():
    column = Column.of_seeds("ours", {"cased": [90.0, 91.0, 95.0], "both": []}, "ours")
    assert [column.cell(row) for row in ("cased", "both", "half")] == ["92.00 ± 2.65", "not run", ""]
    assert replace(TABLE, columns=[column]).to_csv() == "flavor,ours,ours_deviation\ncased,92.00,2.65\nboth,,\n"


def test_a_small_run_stands_beside_the_recorded_one():
    columns = [Column("ours", {"both": 80.0}), Column("ELMo", {"both": None}), Column("new", {"both": 1.0})]
    small = Table("Scores", "flavor", ["both"], columns, {"profile": "quick", "corpus": "a sample"})
    pair = small.beside(replace(TABLE, setup={"profile": "cpu", "corpus": "all"}))
    assert {column.title: column.cell("both") for column in pair.columns} == {
        "ours (quick)": "80.00",
        "ours (cpu)": "95.00",
    }
    assert (pair.rows, pair.setup) == (["both"], {"quick": "a sample", "cpu": "all"})


def test_the_chart_has_a_panel_for_each_measure():
    assert [axes.get_title() for axes in chart(TABLE).axes] == ["mean", "ELMo: not run"]


def test_a_saved_table_opens_again(tmp_path):
    TABLE.save(tmp_path / "scores")
    assert Table.load(tmp_path / "scores.json") == TABLE


@pytest.mark.parametrize(("text", "cause"), [("[]", "not a table"), ('{"format": 3}', "newer format")])
def test_another_file_is_refused(tmp_path, text, cause):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(InputError, match=f"other.json: .*{cause}"):
        Table.load(tmp_path / "other.json")


@pytest.mark.parametrize(
    ("differences", "outcome"),
    [
        ([ABOVE, ABOVE], "supported"),
        ([ABOVE, AROUND], "undecided"),
        ([ABOVE, BELOW], "contradicted"),
        ([], "undecided"),
    ],
)
def test_a_verdict_follows_the_intervals(differences, outcome):
    assert Verdict.judge("claim", {str(at): one for at, one in enumerate(differences)}).outcome == outcome
