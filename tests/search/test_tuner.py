from unittest.mock import Mock

import grpc
import pytest

from casetag.search.tuner import ask


class FailureError(grpc.RpcError):
    def code(self):
        return self.args[0]


def test_a_call_that_a_killed_chief_dropped_is_made_again():
    assert ask(Mock(side_effect=[FailureError(grpc.StatusCode.UNAVAILABLE), "trial"]), "worker") == "trial"


def test_a_refusal_is_final():
    with pytest.raises(FailureError):
        ask(Mock(side_effect=[FailureError(grpc.StatusCode.ABORTED), "trial"]))
