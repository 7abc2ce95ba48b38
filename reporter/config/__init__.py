"""YAML or a dict -> Config."""

from reporter.config.loading import json_schema, load_config
from reporter.config.schema import (
    CellCosts,
    ColumnCost,
    Columns,
    Config,
    Costs,
    FourCounts,
    Gate,
    Model,
    ScoreType,
    Style,
    Target,
    Task,
    Threshold,
)
from reporter.config.values import NamedFile
from reporter.config.yaml_file import KeyPath

__all__ = [
    "CellCosts",
    "ColumnCost",
    "Columns",
    "Config",
    "Costs",
    "FourCounts",
    "Gate",
    "KeyPath",
    "Model",
    "NamedFile",
    "ScoreType",
    "Style",
    "Target",
    "Task",
    "Threshold",
    "json_schema",
    "load_config",
]
