import pytest

from casetag import limits
from casetag.corpora.reading import read
from casetag.errors import InputError, LimitError

CONLL_2003 = "-DOCSTART- -X- -X- O\n\nAda NNP B-NP B-PER\nleft VBD B-VP O\n( ( O O\n"
SHEET = ['NA/B-ORG ,/O "/O', "null/O 007/O"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("#derby\tO\n#\tO\ntoday\tO", ["#derby/O #/O today/O"]),
        ("# O\n#derby O", ["#/O #derby/O"]),
        ("# text = #derby\n1\t#derby\tO\n2\t#\tO", ["#derby/O #/O"]),
        ("-DOCSTART- O\nRain O\nfell O", ["Rain/O fell/O"]),
        ("Rain\tO\n-DOCSTART- -X- O\nfell\tO\n-DOCSTART-\tO\nhard\tO", ["Rain/O", "fell/O", "hard/O"]),
        ("rumah sakit\tNN", ["rumah sakit/NN"]),
        ("10\xa0000 CD\nmen NNS", ["10\xa0000/CD men/NNS"]),
        ("a\tO\n\t\nb\tO\n \nc\tO", ["a/O", "b/O", "c/O"]),
        ("The     DT\n  dog   NN", ["The/DT dog/NN"]),
        ("the det\ndog noun", ["the/det dog/noun"]),
        ("1\tCD\n2\tCD\n3\tCD", ["1/CD 2/CD 3/CD"]),
        ("1\t,\n2\t,\n3\tCD", ["1/, 2/, 3/CD"]),
        ("1990\tCD\tO", ["1990/O"]),
        ("( ( O\nsic FW O\n) ) O", ["(/O sic/O )/O"]),
        ('"\tO\nHi\tO\n"\tO\n""""\tO', ['"/O Hi/O "/O """"/O']),
        ("and/or CC\n1/2 CD\nkm/h NN\nis VBZ", ["and/or/CC 1/2/CD km/h/NN is/VBZ"]),
        ("the\tDT\nword\tPOS", ["the/DT word/POS"]),
        ("0\tHer\tO\n1\tOslo\tB-LOC\n\n0\tYes\tO", ["Her/O Oslo/B-LOC", "Yes/O"]),
        ("1\tYes\tO\n\n1\tHer\tO\n2\tOslo\tB-LOC", ["Yes/O", "Her/O Oslo/B-LOC"]),
        ("1 Her O\n2 Oslo B-LOC\n1 Yes O", ["Her/O Oslo/B-LOC", "Yes/O"]),
        ("1-2\tcan't\t_\n1\tca\tAUX\n2\tn't\tPART\n2.1\tgo\tVERB\n3\tgo\tVERB", ["ca/AUX n't/PART go/VERB"]),
        ("7\tHer\tO\n7\tOslo\tB-LOC\n8\tYes\tO", ["Her/O Oslo/B-LOC", "Yes/O"]),
        ("1\tAl\tB-ORG\t-\tsam\n2\t:\tO\n3\tBo\tB-PER\t-\tsam", ["Al/B-ORG :/O Bo/B-PER"]),
        ("1\tAl\tB-ORG\t-\tsam\n2\t:\tO\n3\tgo\tO", ["Al/B-ORG :/O go/O"]),
        ("O\tplay\nB-SONG\tyesterday\nO\tnow", ["play/O yesterday/B-SONG now/O"]),
        ("Ada\tU-PER\nin\tO\nOslo\tI-LOC\nto\tS-X", ["Ada/U-PER in/O Oslo/I-LOC to/S-X"]),
        ('"Ada"\t"B-PER"\n""""\t"O"', ['Ada/B-PER "/O']),
    ],
)
def test_column_files(pairs, content, expected):
    assert pairs(content, task="ner") == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"task": "pos"}, "Ada/NNP left/VBD (/("),
        ({"task": "ner"}, "Ada/B-PER left/O (/O"),
        ({"column": 3, "task": "ner"}, "Ada/B-NP left/B-VP (/O"),
        ({"column": "2"}, "Ada/NNP left/VBD (/("),
        ({"column": "pos"}, "Ada/NNP left/VBD (/("),
    ],
)
def test_the_task_or_the_column_picks_the_labels(pairs, caplog, options, expected):
    assert pairs(CONLL_2003, **options) == [expected]
    assert not caplog.messages


def test_a_guess_between_label_columns_is_announced(pairs, caplog):
    assert pairs(CONLL_2003) == ["Ada/B-PER left/O (/O"]
    assert "reading column 4" in caplog.text


def test_lemmas_are_not_taken_for_tags(pairs):
    assert pairs("The\tthe\tDT\ndogs\tdog\tNNS\nbark\tbark\tVBP", task="pos") == ["The/DT dogs/NNS bark/VBP"]


@pytest.mark.parametrize(
    ("content", "count"),
    [
        ("a\tO\n\tO\n \tO\n\xa0\tO\nb\tO", 3),
        ("a O\n O\nb O\n O", 2),
        ("a\tO\n \n\tO\nb\tO", 2),
        ("word,tag\na,O\n,O\n,O\nb,O", 2),
    ],
)
def test_blank_tokens_are_dropped_with_one_warning(pairs, caplog, content, count):
    assert pairs(content) == ["a/O b/O"]
    (warning,) = caplog.messages
    assert f"dropped {count} blank tokens" in warning


@pytest.mark.parametrize(
    "content",
    [
        'Sentence #,Word,POS,Tag\nSentence: 1,NA,NNP,B-ORG\n,",",",",O\n,"""",``,O\nSentence: 2,null,NN,O\n,007,CD,O',
        'sentence_id;token;label\n1;NA;B-ORG\n1;,;O\n1;"""";O\n2;null;O\n2;007;O',
        'Corpus, batch 3;;\n;;\nSent;Tag;Word\n1;B-ORG;NA\n;O;,\n;;\n;O;""""\n2;O;null\n;O;007\n;;',
        'sep=,\ntoken,ner\nNA,B-ORG\n",",O\n"""",O\n,\nnull,O\n007,O',
        ',id,word,tag\n0,1,NA,B-ORG\n1,1,",",O\n2,1,"""",O\n3,2,null,O\n4,2,007,O',
        'n,word,tag,note\n1,NA,B-ORG,"odd, but\nright"\n2,",",O,\n3,"""",O,\n1,null,O,\n2,007,O,',
        'doc,word,tag\n1,NA,B-ORG\n1,",",O\n1,"""",O\n\n1,null,O\n1,007,O',
        'NA,B-ORG\n",",O\n"""",O\n\nnull,O\n007,O',
        '1,NA,B-ORG\n,",",O\n,"""",O\n2,null,O\n,007,O',
        'Title\n\nToken\tLabel\nNA\tB-ORG\n","\tO\n""""\tO\n\nnull\tO\n007\tO',
        'word\ttag\nNA\tB-ORG\n,\tO\n"\tO\n\nnull\tO\n007\tO',
        'kata,label\nNA,B-ORG\n",",O\n"""",O\n\nnull,O\n007,O',
    ],
)
def test_spreadsheets(pairs, content):
    assert pairs(content) == SHEET


@pytest.mark.parametrize("options", [{"task": "pos"}, {"column": "pos"}, {"column": "POS"}, {"column": 2}])
def test_a_header_names_the_columns(pairs, options):
    assert pairs("Word,POS,Tag\nAda,NNP,B-PER", **options) == ["Ada/NNP"]


def test_naming_a_column_reveals_a_header_in_any_language(pairs):
    assert pairs("Wort;Klasse\nHund;NN", column="Klasse") == ["Hund/NN"]


def test_a_table_with_no_sentence_breaks_gets_a_warning(pairs, caplog):
    assert len(pairs("word,tag\n" + "a,O\n" * 600)) == 1
    assert "one long sentence" in caplog.text


@pytest.mark.parametrize(
    "content", ["Ada\nleft\n\nBye", "1\tAda\n2\tleft\n\n1\tBye", "sentence,word,tag\n1,Ada,\n1,left,\n2,Bye,"]
)
def test_labels_may_be_absent_only_on_request(saved, content):
    assert [(each.tokens, each.tags) for each in read(saved(content), labelled=False)] == [
        (["Ada", "left"], []),
        (["Bye"], []),
    ]
    with pytest.raises(InputError, match="'Ada' has no tag"):
        read(saved(content))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a\tO\nb\nc\tO", {}, "line 2: the token 'b' has no tag"),
        ("a O\nb", {}, "line 2: the token 'b' has no tag"),
        ("a\tO\n" * 1500 + "b\t\n", {}, "line 1501: the token 'b' has no tag"),
        ("a\tO\nb O\nc\tO", {}, "line 2: the token 'b O' has no tag"),
        ("#derby\na\tO\nb\tO", {}, "line 1: the token '#derby' has no tag"),
        ("in IN\nNew York NNP\nnow RB", {}, "line 2: the row has 3 columns where most have 2"),
        ("a\tO\nb\tOc\tO\nd\tO", {}, "line 2: the row has 3 columns"),
        ("a DT O\nb O\nc NN O", {"task": "pos"}, "line 2: the row has 2 columns"),
        ("1\ta\tO\n2\tb\tO\nc\td\tO\n4\te\tO\n5\tf\tO\n6\tg\tO", {}, "line 3: expected a token id"),
        ("a\tO", {"column": 5}, "line 1: the token 'a' has no tag in column 5"),
        ("a\tO", {"column": 1}, "column 1 holds the tokens"),
        ("a\tO", {"column": "lemma"}, "no column 'lemma'; choose from the numbers 1 to 2"),
        ("word,tag\na,O", {"column": "lemma"}, "choose from word, tag"),
        ("sentence,tag\n1,O\n,O", {}, "line 1: the header .sentence, tag. has no column of tokens"),
        ("Title\nsentence,tag\n\n\n1,O\n,O", {}, "line 2: the header .sentence, tag. has no column of tokens"),
        ("word,tag\n,O\n,O", {}, "every token is blank"),
        ("word,tag\na,O\nb,", {}, "line 3: the token 'b' has no tag"),
        ("word,tag\na,O\n,,O\nb,O", {}, "line 3: the row has no token"),
        ("word,tag\na,O\n1,200,O\nb,O", {}, "line 3: the row has 3 columns"),
        ('word,tag\n",O\nhi,O\n",O', {}, "line 2: not valid CSV"),
        ('word,tag\na,O\n"b,O', {}, "line 3: not valid CSV"),
    ],
)
def test_a_bad_row_is_named(pairs, content, options, message):
    with pytest.raises(InputError, match=message):
        pairs(content, **options)


@pytest.mark.parametrize("before", ["", "word{}tag\n" + "a{}O\n" * 1200], ids=["first", "late"])
@pytest.mark.parametrize(("delimiter", "format"), [("\t", "conll"), (" ", "conll"), (",", "csv")])
def test_a_row_of_too_many_columns_is_refused(saved, before, delimiter, format):
    path = saved((before + "a{}" * limits.ROW_COLUMNS + "O").replace("{}", delimiter))
    with pytest.raises(LimitError, match=f"line {before.count(chr(10)) + 1}: a row may have at most 16,384 columns"):
        read(path, format=format)
