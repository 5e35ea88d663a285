"""The two papers' tables, and the recipe of the shipped models."""

from casetag.experiments.catalog import TABLES, reproduce
from casetag.experiments.charts import chart
from casetag.experiments.table import Table

__all__ = ["TABLES", "Table", "chart", "reproduce"]
