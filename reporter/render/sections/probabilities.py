"""Whether the scores can be read as probabilities."""

from collections.abc import Sequence

from reporter.render.charts import Axis, Chart, Line, Reference, axis_over, level
from reporter.render.curves import best_at, legend
from reporter.render.report import Report
from reporter.render.sections import Section
from reporter.render.text import listed
from reporter.results import ModelResults

SIZE = (220, 112)


def probabilities(report: Report) -> Section | None:
    models = [model for model in report.featured if model.reliability]
    if not models:
        return None
    others = [model.name for model in report.featured if not model.reliability]
    return Section(
        "Can the probabilities be trusted?",
        {
            "intro": f"Left out, as they give no probabilities: {listed(others)}." if others else "",
            "legend": legend(report, models),
            "charts": [chart for chart in (_calibration(report, models), _net_benefit(report, models)) if chart],
        },
    )


def _calibration(report: Report, models: Sequence[ModelResults]) -> Chart:
    lines = [
        Line(fit.predicted, fit.observed, report.looks[model.name], report.places[model.name])
        for model in models
        if (fit := model.reliability)
    ]
    binary = report.results.task == "binary"
    return Chart(
        "calibration",
        "Calibration",
        Axis("Predicted probability" if binary else "Probability of the likeliest class"),
        Axis("Share that were positive" if binary else "Share that were right"),
        finding=best_at(report, models, "ece"),
        caption="On the diagonal, a predicted 30% comes true 30% of the time.",
        lines=lines,
        references=[Reference("calibrated", (0, 1), (0, 1), (0.62, 0.55))],
        size=SIZE,
    )


def _net_benefit(report: Report, models: Sequence[ModelResults]) -> Chart | None:
    curves = {model.name: model.net_benefit for model in models if model.net_benefit}
    if not curves:
        return None
    everyone = next(iter(curves.values()))
    top = max(value for curve in curves.values() for value in [*curve.model, *curve.treat_all])
    if top <= 0:
        return None
    x = axis_over("Risk at which a case is worth flagging", [0, *everyone.thresholds], room=0)
    x = Axis(x.title) if x.high > 0.9 else x
    y = Axis("Net benefit", -0.2 * top, 1.05 * top)
    crossing = next(
        (at for at, value in zip(everyone.thresholds, everyone.treat_all, strict=True) if value < top / 4), 0
    )
    return Chart(
        "benefit",
        "Net benefit",
        x,
        y,
        finding=f"The net benefit of {listed(list(curves))}, against flagging everyone and flagging no one.",
        caption="A model helps where it lies above both dashed lines.",
        lines=[
            Line(curve.thresholds, curve.model, report.looks[name], report.places[name])
            for name, curve in curves.items()
        ],
        references=[
            Reference(
                "flag all",
                everyone.thresholds,
                everyone.treat_all,
                (crossing, top / 4),
                "below left" if x.position(crossing) > 0.15 else "above right",
            ),
            level("flag no one", 0, x, "below left"),
        ],
        size=SIZE,
    )
