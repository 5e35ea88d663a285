"""Answers each line of JSON, `[folder, rows]`, with a SavedModel's outputs. It cannot import casetag."""

import json
import sys
from functools import cache

sys.modules["casetag"] = None

import tensorflow as tf  # noqa: E402

# Optimising a graph takes longer than all the runs here. Other tests run the export as TensorFlow optimises it.
tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
load = cache(tf.saved_model.load)
for line in sys.stdin:
    folder, rows = json.loads(line)
    width = max(map(len, rows), default=0)
    tokens = tf.constant([token for row in rows for token in row + [""] * (width - len(row))], tf.string)
    outputs = load(folder).signatures["serving_default"](tokens=tf.reshape(tokens, (len(rows), width)))
    print(
        json.dumps({name: value.numpy().tolist() for name, value in outputs.items()}, default=bytes.decode), flush=True
    )
