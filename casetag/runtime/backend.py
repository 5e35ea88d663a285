"""Until its last users have moved to `casetag.runtime.scorer`."""

from casetag.runtime.scorer import OnnxScorer

OnnxBackend = OnnxScorer
