"""The page of `casetag serve`: one document, with its style and script written into it."""

import base64
import hashlib
from importlib.resources import files


def page_and_policy() -> tuple[str, str]:
    """The HTML, and a content security policy that lets the browser run only that script and load nothing."""
    page, policy = _read("page.html"), "default-src 'none'; connect-src 'self'; img-src data:"
    for element, names in ("style", ["page.css"]), ("script", ["meanings.js", "drawing.js", "result.js", "page.js"]):
        content = "".join(map(_read, names))
        page = page.replace(f"<{element}></{element}>", f"<{element}>{content}</{element}>")
        policy += f"; {element}-src 'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"
    return page, policy


def _read(name: str) -> str:
    return (files(__name__) / name).read_text(encoding="utf-8")
