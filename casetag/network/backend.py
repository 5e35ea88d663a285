"""Until its last users have moved to `casetag.network.scorer`."""

from casetag.network.scorer import KerasScorer

KerasBackend = KerasScorer
