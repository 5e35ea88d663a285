from tests.api.support import en, weights, zoo

__all__ = ["en", "weights", "zoo"]
