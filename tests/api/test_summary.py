import pytest

from casetag.api.summary import summarise


def recording(file, *texts, label="PER"):
    return [
        {"file": file, "recording": None, "text": text, "label": label, "start_time": float(at)}
        for at, text in enumerate(texts)
    ]


def counts(*recordings):
    return {row["text"]: row["count"] for row in summarise(recordings)}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Christy", "Christy Harrison", "Ms. Harrison", "CHRISTY'S"], {"Christy Harrison": 4}),
        (["Christy", "Christy Harrison", "Christy Lee"], {"Christy": 1, "Christy Harrison": 1, "Christy Lee": 1}),
        (["Christy", "Christy Harrison", "Christy A. Harrison"], {"Christy A. Harrison": 3}),
        (["Chris", "Christy Harrison"], {"Chris": 1, "Christy Harrison": 1}),
    ],
)
def test_a_short_name_joins_the_one_person_that_fits(names, expected):
    assert counts(recording("a", *names)) == expected


def test_names_join_only_within_a_recording_and_only_for_people():
    assert len(counts(recording("a", "Christy Harrison"), recording("b", "Christy"))) == 2
    assert counts(recording("a", "York", "New York", "new york", label="LOC")) == {"New York": 2, "York": 1}
    assert counts(recording("a", "Monday", label="DATE")) == {}


def test_letters_are_one_name_however_they_are_spaced():
    places = recording("a", "US", "U S", "the U.S.", "US", "U S A", label="LOC")
    assert counts(places) == {"US": 4, "U S A": 1}


def test_a_person_s_initials_join_the_full_name():
    assert counts(recording("a", "J K Rowling", "J K", "J.K.")) == {"J K Rowling": 3}


def test_a_row_has_its_files_and_its_first_time():
    first, _ = summarise([recording("a", "Tom", "Ann", "Ann Lee"), recording("b", "Ann Lee")])
    assert list(first.values()) == ["Ann Lee", "PER", 3, ["a", "b"], 1.0, ["Ann", "Ann Lee"]]
