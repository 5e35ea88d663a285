"""The two papers' tables."""

from casetag.experiments.catalog import TABLES, reproduce
from casetag.experiments.charts import chart
from casetag.experiments.table import Table

__all__ = ["TABLES", "Table", "chart", "reproduce"]
