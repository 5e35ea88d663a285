"""The private parts of Keras and TensorFlow that we rely on. After an upgrade, a failure names the one that went."""

import ast
from pathlib import Path

import keras
import pytest
import tensorflow as tf
from tensorflow.python.framework import ops

import casetag


def built_adam():
    adam = keras.optimizers.Adam()
    adam.build([keras.Variable(0.0)])
    return adam


def mirrored_variable():
    with tf.distribute.MirroredStrategy(["CPU:0"]).scope():
        return tf.Variable(0.0)


OWNERS = {
    "_get_variable_index": built_adam,
    "_all_reduce_sum_gradients": built_adam,
    "_momentums": built_adam,
    "_velocities": built_adam,
    "_get": mirrored_variable,
    "_registry": lambda: ops.gradient_registry,
}


@pytest.mark.parametrize("name", OWNERS)
def test_a_private_attribute_is_still_there(name):
    assert hasattr(OWNERS[name](), name)


def borrowed(file):
    """The private attributes that a module reads, and neither sets nor defines."""
    nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own = {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own.add("_exit")  # That of `os` is public.
    return {node.attr for node in attributes if node.attr[0] == "_" and node.attr[:2] != "__"} - own


def test_they_are_all_named_here_and_used_in_one_module():
    root = Path(casetag.__file__).parent
    files = [*root.glob("network/**/*.py"), *root.glob("training/*.py")]
    found = {file.name: names for file in files if (names := borrowed(file))}
    assert found == {"internals.py": set(OWNERS) - {"_all_reduce_sum_gradients"}}
