"""Makes the head for names agree with the head for capitals, at no cost when the model runs."""

from dataclasses import replace

from casetag.runtime.model import Model, layer_name
from casetag.text.spans import OUTSIDE

#: A word's log odds of being a name gain this share of its log odds of a capital. On dev, more costs F1.
_SHARE = 0.1


def with_heads_agreeing(model: Model, share: float = _SHARE) -> Model:
    """Both heads are linear in the encoder's last layer, so the one's weights can be added to the other's."""
    names, capitals = (next(one for one in model.outputs if one.column == column) for column in ("ner", "truecased"))
    layer, outside = layer_name(names.head, "scores"), names.labels.index(OUTSIDE)
    title, lower = map(capitals.labels.index, ("title", "lower"))
    kernel, biases = (array.copy() for array in model.weights[layer])
    for own, theirs in zip((kernel, biases), model.weights[layer_name(capitals.head, "scores")], strict=True):
        own[..., outside] -= share * (theirs[..., title] - theirs[..., lower])
    return replace(model, weights={**model.weights, layer: [kernel, biases]})
