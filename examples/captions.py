"""Caption a stream of Vosk's results, saved one to a line. With a microphone, they come from `KaldiRecognizer`.

The sample `vosk.jsonl` is made up, in Vosk's layout.

Usage: python examples/captions.py examples/vosk.jsonl
"""

import json
import sys
from pathlib import Path

import casetag

live = casetag.load("en").live(polish=True)
settled = ""
for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
    result = json.loads(line)
    if "partial" in result:
        tentative = live.preview(result["partial"])
    else:
        times = [(word["start"], word["end"]) for word in result.get("result", [])]
        update = live.feed(result["text"], times or None)
        settled, tentative = settled + update.settled, update.tentative
    # A caption has room for the last few words. Those in brackets may yet change.
    sys.stdout.write(f"{settled[-50:]}[{tentative}]\n")
sys.stdout.write(settled + live.flush().settled + "\n")
