"""Several labels a row: a column of 0 and 1 for each in the truth file, and one of scores in each model's."""

import numpy as np

from reporter.config.text import listed, quoted
from reporter.dataset import Array
from reporter.inputs.categories import MAX_CLASSES
from reporter.inputs.conventions import MISSING, binary_pair
from reporter.inputs.finding import Layout, configured_layout
from reporter.inputs.gathering import Gathering
from reporter.inputs.matching import Rows
from reporter.inputs.outputs import Output, read_complete_labels, read_matrix
from reporter.inputs.requests import Request
from reporter.inputs.table import Table, View, refusal
from reporter.labels import label_key


def read_label_truth(
    gathering: Gathering, truth_file: Request, known: tuple[str, ...]
) -> tuple[tuple[str, ...], Array, list[str]]:
    """The labels, their (rows, labels) truth, and warnings. Validation rows have the `known` labels."""
    view = gathering.view(truth_file)
    labels, warnings = (list(known), []) if known else _find_labels(gathering, truth_file, view.table)
    if len(labels) > MAX_CLASSES:
        raise refusal(
            view.table.shown, f"has more than the limit of {MAX_CLASSES:,} labels.", "List some in `classes`."
        )
    view.table.fetch(labels)
    truth = np.empty((len(view), len(labels)), bool, order="F")
    for position, name in enumerate(labels):
        truth[:, position] = _read_flags(view, name, gathering.rows)
    gathering.finish(truth_file, {"truth": Layout(scores=dict(zip(labels, labels, strict=True))).read_as()["scores"]})
    return tuple(labels), truth, warnings


def read_label_output(gathering: Gathering, request: Request, labels: tuple[str, ...]) -> Output:
    view = gathering.view(request)
    table = view.table
    given = {label_key(label): name for label, name in configured_layout(table, request).scores.items()}
    columns = {label: name for label in labels if (name := given.get(label_key(label)) or table.find(label))}
    if lacking := [label for label in labels if label not in columns]:
        remedy = "Add a column of scores for each, or name the columns: `columns: {scores: {LABEL: COLUMN}}`."
        raise refusal(table.shown, f"has no column for the labels {listed(lacking)}.", remedy)
    names, layout = list(columns.values()), Layout(scores=columns)
    if all(cell.isalpha() and binary_pair([cell]) for cell in table.head(names[0])[:1]):
        scores = np.column_stack([_read_flags(view, name, gathering.rows) for name in names]).astype(np.float32)
    else:
        scores = read_matrix(view, names, gathering.rows)
    gathering.finish(request, layout.read_as())
    return Output(request, table.shown, layout, scores, labels)


def _find_labels(gathering: Gathering, truth_file: Request, table: Table) -> tuple[list[str], list[str]]:
    first = gathering.requests[0]
    if wanted := gathering.config.classes or list(first.columns.scores or {}):
        return [table.required(label, "classes") for label in wanted], []
    scored = gathering.shelf.open(first)
    flags = [name for name in gathering.free_columns(truth_file, table) if _are_mostly_flags(table.head(name))]
    labels = [name for name in flags if scored.find(name)]
    if not labels:
        what = f"shares no column of 0 and 1 with {scored.shown}, which has {listed(scored.names)}."
        raise refusal(table.shown, what, "Give each label a column of the same name in both files.")
    unscored = [name for name in flags if name not in labels]
    for request in gathering.requests[1:] if unscored else []:
        other = gathering.shelf.open(request)
        labels += [name for name in unscored if other.find(name) and name not in labels]
    unscored = [name for name in unscored if name not in labels]
    warning = f"No model has scores for {listed(unscored)} of the truth file, so they are not among the labels."
    return labels, [warning] if unscored else []


def _are_mostly_flags(cells: list[str]) -> bool:
    """A stray value does not hide a label: it is refused when the column is read."""
    strays = {cell for cell in set(cells) if label_key(cell) not in MISSING and not binary_pair([cell])}
    return 2 * sum(cell in strays for cell in cells) < len(cells) and any(cells) and len(strays) <= 2


def _read_flags(view: View, name: str, rows: Rows) -> Array:
    labels = read_complete_labels(view, name, rows)
    pair = binary_pair(labels.names)
    if pair is None and labels.names:
        strays = [code for code, label in enumerate(labels.names) if label_key(label) not in ("0", "1")]
        remedy = f"Write 1 where {quoted(name)} applies, and 0 where it does not."
        raise view.refusal(name, np.isin(labels.codes, strays), "holds {value}, not 0 or 1", remedy)
    return np.asarray(labels.indices_in(pair or ()) == 1)
