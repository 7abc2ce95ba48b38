"""What a config may say."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from reporter.errors import Problem

Task = Literal["binary", "multiclass", "multilabel"]
ScoreType = Literal["probability", "logit", "rank"]
KeyPath = tuple[str | int, ...]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class ColumnCost(Settings):
    column: str
    times: float = 1


class CellCosts(Settings):
    false_positive: float | ColumnCost = 1
    false_negative: float | ColumnCost = 1
    true_positive: float | ColumnCost = 0
    true_negative: float | ColumnCost = 0


class Costs(CellCosts):
    unit: str = ""
    matrix: dict[str, dict[str, float]] | None = None
    labels: dict[str, CellCosts] = {}


class Target(Settings):
    """Exactly one of these."""

    min_recall: float | None = None
    min_precision: float | None = None
    min_specificity: float | None = None
    max_flagged: float | None = None


Threshold = float | Literal["least_cost", "best_f1"] | Target


class Columns(Settings):
    id: list[str] | None = None
    truth: str | None = None
    score: str | None = None
    prediction: str | None = None
    scores: dict[str, str] | None = None
    weight: str | None = None
    count: str | None = None
    cluster: str | None = None
    fold: str | None = None


class FourCounts(Settings):
    tp: int
    fn: int
    tn: int
    fp: int


class Model(Settings):
    name: str
    predictions: Any = None
    counts: FourCounts | None = None
    validation: Any = None
    threshold: Threshold | dict[str, Threshold] | None = None
    columns: Columns = Columns()
    where: dict[str, list[str]] = {}
    sheet: str | None = None
    score_type: ScoreType | None = None
    lower_is_positive: bool | None = None
    params: dict[str, Any] | str = {}


class Gate(Settings):
    metric: str
    min: float | None = None
    max: float | None = None
    no_worse_than: str | None = None
    margin: float = 0
    confident: bool = False
    model: str | None = None
    per_slice: bool = False


class Style(Settings):
    sections: list[str] | None = None
    metrics: list[str] | None = None
    author: str = ""
    logo: str | None = None
    accent: str | None = Field(None, pattern=r"^#[0-9a-fA-F]{6}$")
    paper: Literal["A4", "Letter"] = "A4"
    templates: str | None = None


class Config(Settings):
    models: list[Model]
    title: str = "Model comparison"
    notes: str = ""
    task: Task | None = None
    positive: str | None = None
    costs: Costs | None = None
    prevalence: float | None = None
    threshold: Threshold | dict[str, Threshold] | None = None
    baseline: str | None = None
    decide_by: str = "expected_cost"
    columns: Columns = Columns()
    truth: Any = None
    where: dict[str, list[str]] = {}
    sheet: str | None = None
    score_type: ScoreType | None = None
    lower_is_positive: bool = False
    incomplete_rows: Literal["error", "drop"] = "error"
    slices: list[str] = []
    smallest_slice: int = 10
    worst_mistakes: int = 0
    beta: float = 2
    top_k: int | None = None
    seed: int = 0
    gates: list[Gate] = []
    report: Style = Style()

    _file: str = PrivateAttr("config")
    _folder: Path = PrivateAttr(default_factory=Path)
    _lines: dict[KeyPath, int] = PrivateAttr(default_factory=dict)

    @property
    def folder(self) -> Path:
        """What the config's paths are relative to."""
        return self._folder

    def problem(self, keys: KeyPath, what: str, remedy: str = "") -> Problem:
        """Places a problem on the line of `keys`, such as ("models", 0, "threshold")."""
        while keys and keys not in self._lines:
            keys = keys[:-1]
        return Problem(f"{self._file}:{self._lines[keys]}" if keys else self._file, what, remedy)
