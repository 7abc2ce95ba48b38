"""Models as lines on shared axes."""

from collections.abc import Sequence

from reporter.render.charts import Line
from reporter.render.report import Report
from reporter.render.tables import Cell
from reporter.render.text import counted, mid_sentence
from reporter.results import Curve, ModelResults
from reporter.stats import catalogue

MOST_LINES = 20


def curve_line(report: Report, model: ModelResults, curve: Curve, x: str, y: str) -> Line:
    """The best model alone gets its band, since several would hide each other."""
    look = report.looks.get(model.name)
    return Line(
        curve.thresholds if x == "threshold" else curve.columns[x],
        curve.columns[y],
        look,
        report.places[model.name],
        marks=[] if curve.stated is None or look is None else [curve.stated],
        band=curve.bands.get(y) if model is report.best else None,
    )


def legend(report: Report, models: Sequence[ModelResults]) -> list[Cell]:
    coloured = [
        Cell(model.name, look=report.looks[model.name], place=report.places[model.name])
        for model in models
        if model.name in report.looks
    ]
    grey = len(models) - len(coloured)
    return [*coloured, *([Cell(counted(grey, "other model"))] if grey else [])]


def best_at(report: Report, models: Sequence[ModelResults], key: str) -> str:
    """A figure's finding, for its alternative text."""
    values = {model.name: model.metrics[key].value for model in models if key in model.metrics}
    known = {name: value for name, value in values.items() if value is not None}
    title = mid_sentence(report.title(key))
    if not known:
        return f"The {title} is undefined."
    name = (min if catalogue.metric(key).better == "lower" else max)(known, key=known.__getitem__)
    return f"{name} has {'the best' if len(known) > 1 else 'this'} {title}: {report.value(key, known[name])}."
