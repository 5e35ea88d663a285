from tests.corpora.support import folders, server

__all__ = ["folders", "server"]
