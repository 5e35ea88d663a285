"""All that `Tagger.predict` does around the network, again in TensorFlow operations, for the SavedModel.

Each module follows the one that its docstring names, and property tests hold the two together.
"""

from casetag.process import prepare_for_tensorflow

prepare_for_tensorflow()
