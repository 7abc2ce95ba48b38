"""The verdict in words, for the page, the summary and the terminal alike."""

from dataclasses import dataclass

from reporter.render import numbers
from reporter.render.caveats import what_would_change
from reporter.render.report import Report
from reporter.render.setting import no_model_policy
from reporter.render.text import listed, mid_sentence, quoted, sentences
from reporter.render.thresholds import how_to_use
from reporter.results import Estimate, Lead, Results
from reporter.stats import catalogue


@dataclass(frozen=True)
class Decision:
    headline: str
    answers: dict[str, str]  # by the reader's question
    settled: bool


def decide(report: Report) -> Decision:
    answers = {
        "How to use it": how_to_use(report),
        "What to expect": sentences(_expected_cost(report), _in_practice(report)),
        "How sure": sentences(_against_the_others(report), _against_the_baseline(report), _against_no_model(report)),
        "What would change it": what_would_change(report),
    }
    objection = _objection(report.results)
    settled = not objection and not report.results.verdict.tied_with
    return Decision(_headline(report, objection), answers, settled)


def _headline(report: Report, objection: str) -> str:
    verdict, best = report.results.verdict, report.best
    if verdict.tied_with:
        tie = f"Too close to call between {_tied(report)}"
        return f"{tie}; {best.name} {objection}" if objection else tie
    threshold = f" at threshold {best.threshold.text}" if best.threshold.text else ""
    if len(report.ranked) == 1:
        return f"{best.name}{threshold} {objection or 'beats using no model'}"
    claim = f"{best.name} {_merit(report)}{threshold and ','}{threshold}"
    return f"{claim}, but {objection}" if objection else claim


def _tied(report: Report) -> str:
    names = [report.best.name, *sorted(report.results.verdict.tied_with, key=report.places.__getitem__)]
    return listed(names, most=4 if sum(map(len, names[:4])) < 70 else 2)


def _merit(report: Report) -> str:
    key = report.results.verdict.metric
    if key != "expected_cost":
        return f"has the best {mid_sentence(report.title(key))}"
    if not report.results.assumptions.costs_given:
        return "makes the fewest errors"
    return "gains most" if (report.best.metrics[key].value or 0) < 0 else "costs least"


def _objection(results: Results) -> str:
    """What speaks against shipping the best model."""
    no_model = results.verdict.no_model
    failed = sum(not gate.passed for gate in results.gates if gate.model == results.verdict.best)
    if failed:
        return "fails a gate" if failed == 1 else f"fails {failed} gates"
    if no_model.clear:
        return ""
    return f"does not {'clearly ' if (no_model.saving.value or 0) > 0 else ''}beat using no model"


def _interval(estimate: Estimate, decimals: int, sign: int = 1) -> str:
    if estimate.low is None or estimate.high is None:
        return "too few cases for an interval"
    low, high = sorted((sign * estimate.low, sign * estimate.high))
    return f"95% interval {numbers.fixed(low, decimals)} to {numbers.fixed(high, decimals)}"


def _expected_cost(report: Report) -> str:
    cost, no_model = report.best.metrics["expected_cost"], report.results.verdict.no_model
    if cost.value is None:
        return f"The expected cost is undefined, as {cost.reason}."
    interval = _interval(cost, report.decimals("expected_cost"), -1 if cost.value < 0 else 1)
    share = f" That saves {numbers.percent(no_model.share)}." if no_model.share and no_model.share > 0 else ""
    without = f"{_per_case(report, no_model.cost)} with no model, by {no_model_policy(no_model)}"
    expected = _per_case(report, cost.value)
    return f"{expected[0].upper()}{expected[1:]} per case ({interval}), against {without}.{share}"


def _per_case(report: Report, cost: float) -> str:
    amount = report.value("expected_cost", abs(cost))
    if not report.results.assumptions.costs_given:
        return f"{amount} errors"
    return f"a {'gain' if cost < 0 else 'cost'} of {report.money(amount)}"


def _in_practice(report: Report) -> str:
    value = {key: estimate.value for key, estimate in report.best.metrics.items()}
    if report.results.task != "binary":
        multiclass = report.results.task == "multiclass"
        right, what = (value["accuracy"], "the class") if multiclass else (value["subset_accuracy"], "every label")
        return "" if right is None else f"It gets {what} right in {numbers.percent(right)} of cases."
    positive = quoted(report.results.dataset.positive or "positive")
    recall, precision = value["recall"], value["precision"]
    if precision is None:
        return "It flags no case at all."
    if value["npv"] is None:
        return "It flags every case."
    if recall is None:
        return f"No case is {positive}, so every flag is a false alarm."
    return f"It finds {numbers.percent(recall)} of {positive} cases, and {numbers.percent(precision)} of its flags are right."


def _lead(report: Report, lead: Lead, role: str) -> str:
    """`0.029 per case ahead of b, the next best (95% interval 0.013 to 0.044)`"""
    key, gap = report.results.verdict.metric, lead.by.value
    if gap is None:
        return f"not comparable with {lead.over}, {role}, as {lead.by.reason}"
    if gap == 0:
        return f"level with {lead.over}, {role}"
    decimals = report.gap_decimals(key, gap)
    amount = numbers.fixed(gap, decimals)
    if catalogue.metric(key).money:
        amount = report.money(amount) + ("" if key == "total_cost" else " per case")
    else:
        amount += f" in {mid_sentence(report.title(key))}"
    return f"ahead of {lead.over}, {role}, by {amount} ({_interval(lead.by, decimals)})"


def _against_the_others(report: Report) -> str:
    verdict, lead = report.results.verdict, report.results.verdict.runner_up
    if lead is None:
        return ""
    role = "the baseline" if lead.over == report.results.assumptions.baseline else "the next best"
    gap = f"{verdict.best} is {_lead(report, lead, role)}"
    if not verdict.tied_with:
        return f"The lead is clear: {gap}."
    others = listed(sorted(verdict.tied_with, key=report.places.__getitem__))
    if lead.by.value == 0:
        same = any(
            {pair.a, pair.b} == {verdict.best, lead.over} and not pair.cases for pair in report.results.disagreements
        )
        chance = f"These cases cannot tell it from {others}." if verdict.tied_with != [lead.over] else ""
        return sentences(f"{gap}{': they decide every case alike' if same else ''}.", chance)
    if verdict.tied_with == [lead.over]:
        return f"Not sure: {gap}, which could be chance{_among_many(report, lead)}."
    return f"Not sure: {gap}, but its lead over {others} could be chance{_among_many(report, lead)}."


def _among_many(report: Report, lead: Lead) -> str:
    """Explains a tie whose own interval leaves out zero."""
    count = len(report.ranked)
    return f" when {count} models are compared" if count > 2 and not lead.clear and (lead.by.low or 0) > 0 else ""


def _against_the_baseline(report: Report) -> str:
    verdict, baseline = report.results.verdict, report.results.assumptions.baseline
    standing = ""
    if baseline == verdict.best and verdict.runner_up:
        standing = "It is the baseline itself: no other model improves on it."
    elif verdict.baseline and verdict.runner_up and verdict.runner_up.over != baseline:
        lead = verdict.baseline
        chance = ", which could be chance" if lead.by.value and not lead.clear else ""
        standing = f"It is {'clearly ' if lead.clear else ''}{_lead(report, lead, 'the baseline')}{chance}."
    retuned = "The baseline was retuned: its threshold here may not be the one in use."
    unpaired = "Models given as counts are compared unpaired, which widens the intervals."
    any_unpaired = any(lead and not lead.paired for lead in (verdict.runner_up, verdict.baseline))
    return sentences(standing, retuned if verdict.baseline_retuned else "", unpaired if any_unpaired else "")


def _against_no_model(report: Report) -> str:
    no_model = report.results.verdict.no_model
    saving = no_model.saving.value
    if saving is None or (no_model.clear and len(report.ranked) > 1):
        return ""
    if saving <= 0:
        return f"Using no model does {'as well' if round(saving, numbers.MOST_DECIMALS) == 0 else 'better'}."
    decimals = report.gap_decimals("expected_cost", saving)
    amount = f"{report.money(numbers.fixed(saving, decimals))} per case ({_interval(no_model.saving, decimals)})"
    return f"Its saving over using no model, {amount}, {'is clear' if no_model.clear else 'could be chance'}."
