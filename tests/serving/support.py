"""Generated text that is rich in what features and the recasing rules treat specially."""

import sys

from hypothesis import strategies as st

from tests.runtime.support import VECTOR_WORDS, WORDS

SPELLINGS = (
    "macOS",
    "New York",
    "New York Times\tORG",
    "TIMES Square\tLOC",
    "1ST",
    "Will",
    "Bill\tPER",
    "McDonald's",
    "MacOs",
    "ÅsA",
    "İzMir",
)
VERBATIM = """
    https://a.org/B_(c)?d=[1] www.x.yz mailto:a Bob.o'n@mail.example.com youtu.be/Ab a.com:8080/x é.io?q=A Notes.TXT
    .NET @Bob.x #2Day ~/Code/a.b/ C:\\Users\\x /usr/Bin ../A >:-D :P =)) (-: <33 </3 ^_^ -_-
    O_o xDD Ⓜ 👩\u200d💻 🇳🇴 1\u20e3
""".split()  # noqa: SIM905
PIECES = [
    *"Σσςİıßẞǅſ\u212aÅéⓐⅧ²٣中 \t\n\x00\x85\xa0\u0301\u0345\u200b\u200d\ufeff\uffff😀’`´ʼ“…»—aZ07-./&_':,()[]?=@#\\"
]
PIECES += ["mc", "Mc", "st", "RD", "pm", "'s", ".com", ".be", "1984", "e\u0301"]

_known = st.sampled_from([*WORDS, *VECTOR_WORDS, *VERBATIM, *" ".join(SPELLINGS).lower().split(), "mcdonald", "'s"])
tokens = _known | st.lists(st.sampled_from(PIECES) | _known, max_size=5).map("".join) | st.text(max_size=30)
sentences = st.builds(
    lambda words, change: list(map(change, words)),
    st.lists(tokens, max_size=12),
    st.sampled_from([str, str, str.lower, str.upper]),
)

CASETAG = [sys.executable, "-m", "casetag"]
