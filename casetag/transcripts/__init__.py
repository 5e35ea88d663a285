"""Files as text with places in it. A reader finds the speech, `editing` puts it back, and neither knows a model."""

from casetag.transcripts.fields import FieldError

__all__ = ["FieldError"]
