"""Page one."""

from dataclasses import replace

from reporter.render import checks, numbers
from reporter.render.caveats import other_costs
from reporter.render.changes import since_last_run
from reporter.render.charts import WIDTHS, Axis, Chart, Line, Strip, axis_over, strip_axis, upright
from reporter.render.curves import drawn_models
from reporter.render.report import Report
from reporter.render.sections import Section
from reporter.render.tables import Cell, Table, by_metric_and_model, metric_cell, model_cell, name_cell, threshold_cell
from reporter.render.text import sentences
from reporter.render.verdict import decide
from reporter.results import Estimate, ModelResults
from reporter.stats import catalogue

STANDINGS_SHOWN = 6
NO_MODEL_WITHIN = 3  # times the models' spread; further off, it would squeeze them together


def decision(report: Report) -> Section:
    lines, sensitivity = checks.gate_lines(report), _sensitivity(report)
    return Section(
        "The decision",
        {
            "decision": decide(report),
            "stops": [finding for finding in report.results.findings if finding.level == "stop"],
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
    models, verdict = report.ranked, report.results.verdict

    def name(model: ModelResults) -> Cell:
        roles = {"baseline": model.name == report.results.assumptions.baseline, "tied": model.name in verdict.tied_with}
        small = ", ".join(role for role, holds in roles.items() if holds).replace("tied", "tied with the best")
        return replace(name_cell(report, model.name), text=model.name, small=small)

    def cell(model: ModelResults, key: str) -> Cell:
        full = model_cell(report, model, key)
        return full if report.screen or model.name in report.looks or key == verdict.metric else replace(full, small="")

    rows = [
        [metric_cell(report, key, hint=True), *(cell(model, key) for model in models)] for key in report.main_metrics
    ]
    if report.results.task == "binary":
        title = Cell("Threshold", "the score that raises a flag", metric="threshold")
        rows.insert(0, [title, *(threshold_cell(model.threshold) for model in models)])
    marks = "Bold is best; ✓ is clearly ahead of all others." if len(models) > 1 else ""
    caption = sentences("Small figures are 95% intervals, where the true value probably lies.", marks)
    table = by_metric_and_model("Main metrics", [name(model) for model in models], rows)
    return Section("Side by side" if len(models) > 1 else "At a glance", {"table": replace(table, caption=caption)})


def findings(report: Report) -> Section | None:
    notes = [finding for finding in report.results.findings if finding.level == "note"]
    return Section("Worth knowing", {"findings": notes}) if notes else None


def gates(report: Report) -> Section | None:
    """The checks for which page one has no room."""
    rest = checks.gate_lines(report)[checks.GATES_SHOWN :]
    return Section("The other gate checks", {"gates": rest}) if rest else None


def _standings(report: Report, *, narrow: bool) -> Table:
    key, without = report.results.verdict.metric, report.results.verdict.no_model.cost
    entries = [(name_cell(report, model.name), model.metrics[key]) for model in report.leading(STANDINGS_SHOWN)]
    axis = strip_axis(estimate for _, estimate in entries)
    reach = NO_MODEL_WITHIN * (axis.high - axis.low)
    if key == "expected_cost" and (len(entries) == 1 or axis.low - reach < without < axis.high + reach):
        entries.append((Cell("no model", style="none"), Estimate(value=without)))
    scale = Strip(strip_axis(estimate for _, estimate in entries), [], width=112 if narrow else 290)
    rows = [
        [name, Cell(strip=replace(scale, estimates=[(estimate, name.look)])), Cell(report.value(key, estimate.value))]
        for name, estimate in entries
    ]
    better = str(catalogue.metric(key).better).capitalize()
    overlap = (
        ". A lead can be clear even where they overlap, as models are compared case by case"
        if len(report.ranked) > 1
        else ""
    )
    return Table(
        report.title_and_unit(key),
        [Cell("Model"), Cell(strip=scale), Cell("Value")],
        rows,
        widths=(40, 45) if narrow else (30, 58),
        caption=f"{better} is better. Bars are 95% intervals{overlap}.",
        style="forest roomy" if narrow and len(rows) <= 4 else "forest",
    )


def _sensitivity(report: Report) -> Chart | None:
    sensitivity = report.results.sensitivity
    if sensitivity is None:
        return None
    names = [model.name for model in drawn_models(report) if model.name in sensitivity.saving]
    savings = [saving for name in names if name in report.looks for saving in sensitivity.saving[name]]
    if not any(savings):
        return None
    x = Axis("Cost of a miss ÷ cost of a false alarm", sensitivity.ratios[0], sensitivity.ratios[-1], log=True)
    # A fixed threshold loses without limit at far-off costs, which would flatten all the rest.
    shown = [max(saving, -0.15) for saving in savings if saving is not None]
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
        references=[upright(label, own, y)],
        size=(WIDTHS[2], 90),
    )
