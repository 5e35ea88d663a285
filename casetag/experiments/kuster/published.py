"""The figures of arXiv 2109.08396, its own and those that it quotes from Mayhew et al."""

from casetag.corpora.flavors import PAPER_FLAVORS

KUSTER, MAYHEW = "Kuster et al.", "Mayhew et al."


def _by_flavor(*values: float) -> dict[str, float]:
    return dict(zip(PAPER_FLAVORS, values, strict=True))


def _by_text(*values: float) -> dict[str, float]:
    return dict(zip(("wiki:test", "conll2003:train", "conll2003:test", "ptb:train", "ptb:test"), values, strict=True))


TABLE1 = {"random": _by_text(92.65, 66.03, 63.49, 78.53, 78.47), "rare": _by_text(92.71, 65.32, 63.28, 78.73, 78.69)}
TABLE2 = _by_text(93.01, 78.85, 77.35, 86.91, 86.22)
TABLE2_SUSANTO = 93.19

TABLE4 = {
    "test_cased": _by_flavor(97.30, 96.51, 97.51, 97.12, 95.04, 96.61),
    "test_uncased": _by_flavor(88.29, 96.51, 96.59, 96.19, 95.04, 96.61),
    "average": _by_flavor(92.78, 96.51, 97.05, 96.66, 95.04, 96.61),
}
TABLE5 = _by_flavor(93.26, 97.45, 97.57, 97.61, 95.21, 97.38)

TABLE6 = {
    "test_cased": _by_flavor(90.63, 89.72, 90.10, 90.84, 80.89, 88.43),
    "test_uncased": _by_flavor(81.47, 89.72, 88.65, 89.54, 80.89, 88.43),
    "average": _by_flavor(86.05, 89.72, 89.38, 90.19, 80.89, 88.43),
}
TABLE7 = _by_flavor(63.46, 89.32, 90.49, 90.37, 82.93, 90.25)

TABLE8 = {
    KUSTER: _by_flavor(33.24, 14.54, 31.31, 32.94, 23.45, 29.19),
    MAYHEW: _by_flavor(58.63, 53.13, 66.14, 64.69, 58.22, 62.66),
}

TABLE9 = {
    "word2vec_zeros": _by_flavor(83.71, 80.97, 86.15, 85.01, 85.74, 86.64),
    "glove": _by_flavor(91.01, 94.67, 96.36, 95.35, 93.82, 95.20),
    "elmo": TABLE4["average"],
}

TABLE10 = {
    "ptb-reduced": _by_flavor(92.36, 95.48, 96.22, 95.71, 94.62, 95.35),
    "brown": _by_flavor(89.50, 92.91, 96.47, 93.92, 92.11, 92.62),
    "conll2000": _by_flavor(92.86, 96.83, 99.23, 97.16, 95.40, 96.79),
}

TABLE11 = {"softmax": _by_flavor(92.88, 96.52, 97.02, 96.83, 94.78, 96.56), "crf": TABLE4["average"]}
