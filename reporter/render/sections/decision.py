"""Page one."""

from dataclasses import replace
from functools import partial

from reporter.render import checks, numbers
from reporter.render.caveats import other_costs
from reporter.render.changes import since_last_run
from reporter.render.charts import Axis, Chart, Line, Strip, axis_over, strip_axis, upright
from reporter.render.curves import MOST_LINES
from reporter.render.report import Report
from reporter.render.sections import Section
from reporter.render.tables import Cell, Table, metric_cell, metric_table, model_cell, name_cell, threshold_cell
from reporter.render.text import sentences
from reporter.render.verdict import decide
from reporter.results import Estimate
from reporter.stats import catalogue


def decision(report: Report) -> Section:
    lines, sensitivity = checks.gate_lines(report), _sensitivity(report)
    return Section(
        "The decision",
        {
            "decision": decide(report),
            "stops": [finding for finding in report.results.findings if finding.level == "stop"],
            "gate_tally": checks.gate_tally(report),
            "gates": lines[: checks.GATES_SHOWN],
            "more_gates": checks.gates_left_out(lines, checks.GATES_SHOWN),
            "changes": since_last_run(report),
            "standings": _standings(report, narrow=sensitivity is not None),
            "sensitivity": sensitivity,
        },
    )


def side_by_side(report: Report) -> Section | None:
    if not report.main_metrics:
        return None
    several = len(report.ranked) > 1
    marks = "The best value is bold; a tick and shading mean that it is clearly ahead of all others." if several else ""
    caption = sentences("Small figures are 95% intervals: the range in which the true value probably lies.", marks)
    threshold = [Cell("Threshold", "the score that raises a flag", metric="threshold")]
    threshold += [threshold_cell(model.threshold) for model in report.ranked]
    table = metric_table(
        report,
        "Main metrics",
        report.ranked,
        {key: metric_cell(report, key, hint=True) for key in report.main_metrics},
        partial(model_cell, report),
        first=threshold if report.results.task == "binary" else None,
    )
    return Section("Side by side" if several else "At a glance", {"table": replace(table, caption=caption)})


def findings(report: Report) -> Section | None:
    notes = [finding for finding in report.results.findings if finding.level == "note"]
    return Section("Worth knowing", {"findings": notes}) if notes else None


def gates(report: Report) -> Section | None:
    """The checks for which page one has no room."""
    rest = checks.gate_lines(report)[checks.GATES_SHOWN :]
    return Section("The other gate checks", {"gates": rest}) if rest else None


def _standings(report: Report, *, narrow: bool) -> Table:
    key, verdict = report.results.verdict.metric, report.results.verdict
    entries = [(name_cell(report, model.name), model.metrics.get(key)) for model in report.featured]
    if key == "expected_cost":
        entries.append((Cell("no model", style="none"), Estimate(value=verdict.no_model.cost)))
    known = [(name, estimate) for name, estimate in entries if estimate and estimate.value is not None]
    axis, width = strip_axis(estimate for _, estimate in known), 120 if narrow else 290
    rows = [
        [name, Cell(strip=Strip(axis, [(estimate, name.look)], width=width)), Cell(report.value(key, estimate.value))]
        for name, estimate in known
    ]
    overlap = "They can overlap even where a lead is clear." if len(report.ranked) > 1 else ""
    return Table(
        report.title_and_unit(key),
        [Cell("Model"), Cell(strip=Strip(axis, [], width=width)), Cell("Value")],
        rows,
        widths=(40, 46) if narrow else (32, 58),
        caption=sentences(
            f"{str(catalogue.metric(key).better).capitalize()} is better. Bars are 95% intervals.", overlap
        ),
        style="forest",
    )


def _sensitivity(report: Report) -> Chart | None:
    sensitivity = report.results.sensitivity
    if sensitivity is None:
        return None
    names = [model.name for model in report.leading(MOST_LINES) if model.name in sensitivity.saving]
    savings = [saving for name in names if name in report.looks for saving in sensitivity.saving[name]]
    if not any(savings):
        return None
    x = Axis("Cost of a miss ÷ cost of a false alarm", sensitivity.ratios[0], sensitivity.ratios[-1], log=True)
    # A fixed threshold loses without limit at far-off costs, which would flatten all the rest.
    shown = [max(saving, -0.25) for saving in savings if saving is not None]
    y = axis_over("Saving over no model", [0, 0.1, *shown], percent=True)
    own = sensitivity.ratios[sensitivity.own]
    label = "your costs" if report.results.assumptions.costs_given else "equal costs"
    return Chart(
        "costs",
        "If the costs were different",
        x,
        y,
        finding=other_costs(report) or "What each model saves as the cost of a miss changes.",
        caption=f"{'The highest line costs least' if len(names) > 1 else 'Higher is better'}. "
        f"The ratio now is {numbers.number(own)}.",
        lines=[
            Line(sensitivity.ratios, sensitivity.saving[name], report.looks.get(name), report.places[name], marks)
            for name in names
            for marks in [[sensitivity.own] if name in report.looks else []]
        ],
        references=[upright(label, own, x, y, top=False)],
        size=(205, 88),
    )
