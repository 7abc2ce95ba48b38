"""What would change the verdict, in words."""

from reporter.render import numbers
from reporter.render.report import Report
from reporter.render.text import sentences
from reporter.results import RatioRange, Sensitivity


def what_would_change(report: Report) -> str:
    verdict = report.results.verdict
    more_cases = ""
    if verdict.tied_with and verdict.cases_to_settle:
        rows = f"{numbers.roughly(verdict.cases_to_settle)} test cases, up from {report.results.dataset.rows:,}"
        more_cases = f"About {rows}, would settle it if the gap is real."
    return sentences(more_cases, other_costs(report), "New cases that differ from these could change any figure here.")


def other_costs(report: Report) -> str:
    sensitivity, best = report.results.sensitivity, report.best.name
    if report.results.verdict.metric != "expected_cost":
        return _by_cost_instead(report)
    if sensitivity is None:
        if report.results.assumptions.costs_given:
            return "It rests on the costs given; others were not tried."
        return "All errors count alike here; real costs could change the answer."
    own = sensitivity.ratios[sensitivity.own]
    held = [run for run in sensitivity.ranges if run.model == best]
    if not held:
        others = [run for run in sensitivity.ranges if run.model]
        if not others:
            return f"Other costs would not: no model pays when {_miss_costs(_whole(sensitivity))}."
        return f"Other costs would: {_winner(others[0])} when {_miss_costs(others[0])}."
    nearest = min(held, key=lambda run: max(run.low / own, own / run.high))
    claim = f"{best} {'stays ahead' if len(report.ranked) > 1 else 'beats using no model'} when {_miss_costs(nearest)}"
    if len(sensitivity.ranges) == 1:
        return f"{'Hardly' if report.results.verdict.tied_with else 'Not'} the costs: {claim}."
    place = sensitivity.ranges.index(nearest)
    below = [f"Just below that, {_winner(run)}." for run in sensitivity.ranges[:place][-1:]]
    above = [f"Just above, {_winner(run)}." for run in sensitivity.ranges[place + 1 :][:1]]
    return sentences(f"Other costs: {claim} (now {numbers.number(own)}).", *below, *above)


def _by_cost_instead(report: Report) -> str:
    leader = report.results.leaders.get("expected_cost")
    if leader is None:
        return ""
    if report.best.name in leader.models:
        return "Judged by cost instead, it also comes first."
    return f"Judged by cost instead, {leader.models[0]} comes first."


def _whole(sensitivity: Sensitivity) -> RatioRange:
    return RatioRange(model=None, low=sensitivity.ratios[0], high=sensitivity.ratios[-1])


def _miss_costs(run: RatioRange) -> str:
    low, high = numbers.number(run.low, 2), numbers.number(run.high, 2)
    return f"a miss costs {f'about {low}' if low == high else f'{low} to {high}'} times as much as a false alarm"


def _winner(run: RatioRange) -> str:
    return f"{run.model or 'using no model'} costs least"
