"""The peers' side of finishing.py, for a Python that has `nemo_text_processing` and `text2num`.

Given a peer's name, it answers with the peer's version, and then with [written text, CPU seconds] for each line.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version


def load(package: str) -> Callable[[str], str]:
    if package == "text2num":
        from text_to_num import alpha2digit  # type: ignore[import-not-found]

        return partial(alpha2digit, lang="en", threshold=10)
    from nemo_text_processing.inverse_text_normalization import InverseNormalizer  # type: ignore[import-not-found]

    return partial(InverseNormalizer(lang="en").inverse_normalize, verbose=False)


def main(package: str) -> None:
    write = load(package)
    print(json.dumps(version(package)), flush=True)
    for line in sys.stdin:
        start = time.process_time()
        print(json.dumps([write(line.strip()), time.process_time() - start]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
