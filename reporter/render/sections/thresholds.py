"""Binary models over all thresholds."""

from collections.abc import Sequence

from reporter.render import numbers
from reporter.render.charts import WIDTHS, Axis, Bars, Chart, Reference, axis_over, diagonal, level, upright
from reporter.render.curves import best_at, curve_line, drawn_models, legend
from reporter.render.report import Report
from reporter.render.sections import Section
from reporter.render.tables import Cell, Table, metric_cell, name_cell
from reporter.render.text import listed, quoted, sentences
from reporter.results import Histogram, ModelResults, OperatingPoint

BANDED = ("roc", "pr", "cost")
TOP_RIGHT = "Nearer the top right is better."
SHARES_ON_PAPER = (0.01, 0.05, 0.1)
NARROW = 0.3  # scores that span less than this get an axis of their own span
CROWDED_BELOW = 0.02  # thresholds as low as this need a logarithmic axis


def thresholds(report: Report) -> Section | None:
    models = _with_curves(report)
    if not models:
        return None
    unscored = [report.short(model.name) for model in report.featured if not model.curve]
    band = (
        f"Bands are 95% intervals for {report.short(report.best.name)}."
        if report.best.curve and report.best.curve.bands
        else ""
    )
    scored = [model for model in report.detailed if model.histogram]
    per_row = 2 if len(scored) <= 2 else 4 if len(scored) in (4, 7, 8) else 3
    negative, positive = report.results.dataset.classes
    return Section(
        "Over all thresholds",
        {
            "intro": sentences(
                "Flagging more finds more, and raises more false alarms. Markers show each threshold.",
                band,
                f"Without scores there is no curve for {listed(unscored)}." if unscored else "",
            ),
            "legend": legend(report, models),
            "charts": curve_charts(report),
            "scores": [_scores(report, model, model.histogram, per_row) for model in scored if model.histogram],
            "scores_per_row": per_row,
            "scores_caption": f"{quoted(positive)} cases point up and {quoted(negative)} cases down, each to its own "
            "scale. The less they overlap, the better.",
            "operating_points": _operating_points(report),
        },
    )


def _with_curves(report: Report) -> list[ModelResults]:
    return [model for model in drawn_models(report) if model.curve]


def curve_charts(report: Report) -> list[Chart]:
    models = _with_curves(report)
    if not models:
        return []
    data, no_model = report.results.dataset, report.results.verdict.no_model
    positives = report.results.assumptions.prevalence or data.class_shares[-1]
    along, threshold_axis = _threshold_axis(report, models)

    def chart(key: str, title: str, x: str, y: str, judged_by: str, caption: str, reference: Reference) -> Chart:
        lines = [curve_line(report, model, model.curve, x, y, banded=key in BANDED) for model in models if model.curve]
        x_axis = threshold_axis if x == "threshold" else Axis(report.title(x))
        y_axis = _cost_axis(report, models) if y == "cost_per_case" else Axis(report.title(y))
        return Chart(key, title, x_axis, y_axis, best_at(report, models, judged_by), caption, lines, [reference])

    by, cost, chance = threshold_axis.title.lower(), "cost_per_case", diagonal("guessing")
    blind = level("no model", no_model.cost, threshold_axis)
    all_found, at_random = level("all found", 1, threshold_axis), level("guessing", positives, threshold_axis)
    everyone = level("flag all", models[0].curve.columns["f1"][-1] or 0 if models[0].curve else 0, threshold_axis)
    prevalence = level("guessing", positives, Axis(""))
    return [
        chart("roc", "ROC curve", "false_positive_rate", "recall", "roc_auc", "Nearer the top left is better.", chance),
        chart("pr", "Precision and recall", "recall", "precision", "average_precision", TOP_RIGHT, prevalence),
        chart("gains", "Gains", "flagged", "recall", "lift", "Steeper finds more for the same work.", chance),
        chart("cost", f"Cost by {by}", along, cost, cost, "A flat bottom makes the choice easy.", blind),
        # By share flagged, recall would repeat the gains.
        chart("recall", f"Recall by {by}", along, "recall", "recall", "The share of positives found.", all_found)
        if along == "threshold"
        else chart("f1", f"F1 by {by}", along, "f1", "f1", "High when precision and recall both are.", everyone),
        chart("hits", f"Precision by {by}", along, "precision", "precision", "The share of right flags.", at_random),
    ]


def _threshold_axis(report: Report, models: Sequence[ModelResults]) -> tuple[str, Axis]:
    """Scores on different scales cannot share an axis, but the share that they flag can."""
    stated = [model.threshold.value for model in models if model.threshold.value]
    in_use = axis_over("Threshold", (at for model in models if model.curve for at in model.curve.thresholds), room=0)
    if any(model.kind != "probability" for model in models):
        return ("threshold", in_use) if len(models) == 1 else ("flagged", Axis(report.title("flagged")))
    if stated and min(stated) < CROWDED_BELOW:
        return "threshold", Axis("Threshold", min(stated) / 20, 1, log=True)
    return "threshold", in_use if in_use.high - in_use.low < NARROW else Axis("Threshold")


def _cost_axis(report: Report, models: Sequence[ModelResults]) -> Axis:
    """Stops a little above what no model costs, since dearer thresholds are of no interest."""
    curves = [model.curve for model in models if model.curve]
    costs = [cost or 0 for curve in curves for cost in curve.columns["cost_per_case"]]
    stated = [curve.columns["cost_per_case"][curve.stated] or 0 for curve in curves if curve.stated]
    low, high = min(0, *costs), max([report.results.verdict.no_model.cost, *stated[: len(report.featured)]])
    return axis_over(report.title_and_unit("cost_per_case"), [low, high + (high - low) * 0.3])


def _scores(report: Report, model: ModelResults, histogram: Histogram, per_row: int) -> Chart:
    up, down = (max(shares) or 1 for shares in (histogram.positive, histogram.negative))
    negative, positive = report.results.dataset.classes
    x = Axis("Score") if model.kind == "probability" else axis_over("Score", histogram.edges, room=0)
    y = Axis("", -1.05, 1.5, ticks=[(0, "")])
    threshold = model.threshold.value
    marked = threshold is not None and x.low <= threshold <= x.high
    return Chart(
        f"scores{report.places[model.name]}",
        report.short(model.name),
        x,
        y,
        finding=f"Scores of {positive} and {negative} cases. {best_at(report, [model], 'roc_auc')}",
        bars=[
            Bars(
                histogram.edges, [share / up for share in histogram.positive], report.looks.get(model.name), strong=True
            ),
            Bars(histogram.edges, [-share / down for share in histogram.negative], None),
        ],
        references=[upright("threshold", threshold, y)] if threshold is not None and marked else [],
        place=report.places[model.name],
        size=(WIDTHS[per_row], 56),
    )


def _operating_points(report: Report) -> Table | None:
    models = [model for model in report.leading(3) if model.operating_points]
    if not models:
        return None
    keys = ("precision", "recall", "lift", "cost_per_case")

    def row(model: ModelResults, point: OperatingPoint) -> list[Cell]:
        side = "≤ " if model.threshold.lower_is_positive else ""
        values = [(key, getattr(point, key)) for key in keys]
        return [
            Cell(f"Top {numbers.exact(point.share * 100)}%", order=point.share),
            name_cell(report, model.name, "words"),
            Cell(side + point.threshold if point.threshold else "flags none"),
            Cell(numbers.percent(point.flagged, 1), order=point.flagged),
            *(Cell(report.value(key, value), style="none" * (value is None), order=value) for key, value in values),
        ]

    pairs = sorted(((model, point) for model in models for point in model.operating_points), key=lambda p: p[1].share)
    pairs = [pair for pair in pairs if report.screen or pair[1].share in SHARES_ON_PAPER]
    head = [Cell("Capacity"), Cell("Model", style="words"), Cell("Threshold"), Cell("Flagged")]
    short = any(point.flagged == 0 for _, point in pairs)
    return Table(
        "If only so many cases can be flagged",
        [*head, *(metric_cell(report, key) for key in keys)],
        [row(*pair) for pair in pairs],
        (10, 24, 12, 10, 11, 9, 9),
        sentences(
            "Cases with equal scores are flagged together, so the share flagged can fall short.",
            "Where none is flagged, precision and lift are undefined." if short else "",
        ),
        style="small",
        sortable=True,
    )
