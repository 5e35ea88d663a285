"""Tags, entities and capitals for text whose capitals cannot be trusted."""

__version__ = "0.1.0"
