"""Every metric, what it means, and how it was measured."""

from dataclasses import replace

from reporter.render import numbers
from reporter.render.report import Report
from reporter.render.sections import Section
from reporter.render.sections.errors import confusion_entries
from reporter.render.tables import MOST_COLUMNS, Cell, Table, metric_cell, model_cell, name_cell, reasons
from reporter.render.text import quoted, sentences
from reporter.results import Cells
from reporter.stats import catalogue
from reporter.stats.metrics import CountMetric

TERMS = {
    "threshold": (
        "Threshold",
        "The score from which a model flags a case. Moving it trades misses against false alarms.",
    ),
    "interval": (
        "95% interval",
        "The values that these cases leave plausible. Such a range holds the true value about 19 times in 20.",
    ),
    "p_value": (
        "p-value",
        "How often two equally good models would differ this much by chance. Under 0.05 counts as a real difference.",
    ),
}


def metrics(report: Report) -> Section | None:
    """What the side-by-side table does not have."""
    models, sections = report.detailed, report.results.style.sections
    shown = report.main_metrics if sections is None or "side_by_side" in sections else []
    keys = [key for key in report.all_metrics if key not in shown and not _repeats_expected_cost(report, key)]
    head = [Cell("Metric"), *(name_cell(report, model.name) for model in models)]
    rows = {
        key: [metric_cell(report, key), *(model_cell(report, model, key) for model in models)]
        for key in keys
        if catalogue.split_key(key)[1] is None
    }
    absent = reasons(rows.pop(key) for key in list(rows) if not report.applies(key))
    style = "inline small" if len(models) <= 4 else "dense"
    widths = [max(21, 58 - 10 * len(models))] * (len(models) <= MOST_COLUMNS)
    caption = sentences(report.left_out(len(models)), *absent)
    table = Table("Further metrics", head, list(rows.values()), widths, caption, style)
    return Section("Further metrics", {"table": table, "averages": _averages(report)}) if keys else None


def _averages(report: Report) -> Table | None:
    bases = dict.fromkeys(
        base for base, average in map(catalogue.split_key, filter(report.applies, report.all_metrics)) if average
    )
    if not bases:
        return None
    models = report.detailed if report.screen or len(report.ranked) <= 3 else report.leading(2)
    columns = [(model, average) for model in models for average in catalogue.AVERAGES]
    head = [replace(name_cell(report, model.name), small=average) for model, average in columns]
    rows = [
        [metric_cell(report, base), *(model_cell(report, model, f"{base}_{average}") for model, average in columns)]
        for base in bases
    ]
    meanings = (f"{name.capitalize()}: {meaning}." for name, meaning in catalogue.AVERAGES.items())
    caption = sentences(*meanings, report.left_out(len(models)))
    widths = [max(16, 46 - 4 * len(columns))] * (len(models) <= 3)
    return Table("Averages over the classes", [Cell("Metric"), *head], rows, widths, caption, "dense")


def _repeats_expected_cost(report: Report, key: str) -> bool:
    """They are the same unless a threshold was chosen on the test cases."""
    costs = [(model.metrics.get(key), model.metrics["expected_cost"]) for model in report.ranked]
    return key == "cost_per_case" and all(own and own.value == expected.value for own, expected in costs)


def glossary(report: Report) -> Section:
    shown = report.main_metrics
    bases = dict.fromkeys(
        catalogue.split_key(key)[0] for key in report.all_metrics if key in shown or report.applies(key)
    )
    example, counts = _example(report)
    rows = [
        [Cell(title, anchor=key), Cell(meaning, style="words")]
        for key, (title, meaning) in TERMS.items()
        if key != "threshold" or report.results.task != "multiclass"
    ]
    rows += [
        [
            Cell(report.title(key), anchor=key),
            Cell(catalogue.metric(key).meaning, style="words"),
            Cell(_worked(report, key, example, counts), style="words sum"),
        ]
        for key in bases
    ]
    whose = (
        report.short(report.best.name) if example is None else f"{report.short(report.best.name)} on {quoted(example)}"
    )
    intro = sentences(
        f"The sums use the counts of {whose}: {_in_words(counts)}." if counts else "",
        "" if example is None else "Positive means that class, and negative any other.",
    )
    head = [Cell("Term"), Cell("Meaning", style="words"), Cell("Worked out", style="words")]
    return Section(
        "What the terms mean", {"intro": intro, "table": Table("Glossary", head, rows, (18, 49), style="glossary")}
    )


def _in_words(counts: Cells) -> str:
    tp, fn, fp, tn = (numbers.number(count) for count in (counts.tp, counts.fn, counts.fp, counts.tn))
    return f"{tp} found, {fn} missed, {fp} flagged by mistake and {tn} cleared"


def _example(report: Report) -> tuple[str | None, Cells | None]:
    """The class, if there are many, and the counts with which the formulas are worked through."""
    best, results = report.best, report.results
    if results.task == "binary":
        return None, best.counts
    name = (results.notable_classes or results.dataset.classes)[0]
    if results.task == "multilabel":
        return name, best.label_counts.get(name)
    index = results.dataset.classes.index(name)
    tally = {"tp": 0.0, "fp": 0.0, "fn": 0.0, "tn": 0.0}
    for truth, predicted, cases in confusion_entries(best):
        tally[("tp" if predicted == index else "fn") if truth == index else ("fp" if predicted == index else "tn")] += (
            cases
        )
    return name, Cells(**tally)


def _worked(report: Report, key: str, example: str | None, counts: Cells | None) -> str:
    written, best = catalogue.metric(key).written, report.best
    overall = example is None or key in best.metrics
    estimate = best.metrics.get(key) if example is None or overall else best.classes.get(example, {}).get(key)
    value = "" if estimate is None or estimate.value is None else report.value(key, estimate.value)
    if counts is None or (example is not None and overall and isinstance(catalogue.metric(key), CountMetric)):
        # The two-class formula is not how a figure over all classes comes about.
        return f"over all classes: {value}" if value else ""
    cells = {name: numbers.number(count) for name, count in counts}
    formula = written.format(**cells, beta=numbers.exact(report.results.assumptions.beta))
    return f"{formula}{':' if '=' in formula else ' ='} {value}" if value else formula


def methods(report: Report) -> Section:
    results = report.results
    return Section(
        "Methods",
        {
            "tuned": any(model.threshold.source == "test" for model in results.models)
            or any(each.source == "test" for model in results.models for each in model.label_thresholds.values()),
            "tests": {comparison.method for comparison in results.comparisons},
            "counted": any(model.kind == "counts" for model in results.models),
            "probabilities": any(model.kind in ("probability", "logit") for model in results.models),
        },
    )
