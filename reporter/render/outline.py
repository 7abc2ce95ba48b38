"""Which sections a report has, and in what order."""

from collections.abc import Callable
from pathlib import Path

from reporter.render.report import Report
from reporter.render.sections import Section
from reporter.render.sections.appendix import methods, metrics
from reporter.render.sections.classes import classes
from reporter.render.sections.decision import decision, findings, gates, side_by_side
from reporter.render.sections.differences import differences
from reporter.render.sections.errors import errors
from reporter.render.sections.glossary import glossary
from reporter.render.sections.groups import folds, slices
from reporter.render.sections.history import history
from reporter.render.sections.mistakes import mistakes
from reporter.render.sections.probabilities import probabilities
from reporter.render.sections.provenance import provenance
from reporter.render.sections.thresholds import thresholds

SECTIONS: tuple[Callable[[Report], Section | None], ...] = (
    *(decision, side_by_side, findings, gates),
    *(errors, classes, thresholds, differences, probabilities),
    *(slices, folds, mistakes, history),
    *(metrics, glossary, methods, provenance),
)
SECTION_NAMES = tuple(section.__name__ for section in SECTIONS)
SUFFIX = ".html.j2"


def available_sections(templates: Path | None) -> list[str]:
    """Ours, then those that a user's folder adds."""
    files = sorted((templates / "sections").glob(f"*{SUFFIX}")) if templates else []
    return list(dict.fromkeys([*SECTION_NAMES, *(file.name.removesuffix(SUFFIX) for file in files)]))


def outline(report: Report, templates: Path | None) -> dict[str, Section]:
    """The sections that have something to say, by name."""
    chosen = report.results.style.sections
    builders = dict(zip(SECTION_NAMES, SECTIONS, strict=True))
    built = {
        name: builders[name](report) if name in builders else Section(name.replace("_", " ").capitalize())
        for name in (available_sections(templates) if chosen is None else chosen)
    }
    return {name: section for name, section in built.items() if section}
