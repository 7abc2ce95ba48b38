"""The commands' way from a report to its folder. Nothing heavy is imported before the worker has started."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from reporter import console
from reporter.errors import ReporterError
from reporter.formats import FORMATS
from reporter.process import Worker

if TYPE_CHECKING:
    from reporter.api import Report
    from reporter.config import Config


@dataclass(frozen=True)
class Build:
    formats: tuple[str, ...]
    show: bool
    mlflow_run: str | None
    pdf_worker: Worker | None

    def evaluate(self, config: "Config", folder: Path) -> "Report":
        from reporter import api, history, outputs

        outputs.prepare(folder)
        report = api.evaluate_config(config, console.progress)
        return api.Report(history.with_history(report.results, folder, console.warn), report.templates)

    def write(self, report: "Report", folder: Path, *, keep: bool) -> None:
        """Where only the PDF cannot be made, writes the other formats before it raises."""
        from reporter import outputs, tracking

        made, failure = self._documents(report)
        if made:
            outputs.publish(folder, report.results, made, keep=keep, warn=console.warn)
        written = [folder / FORMATS[kind].file for kind in self.formats if kind in made]
        console.say(console.closing_words(report.results, written))
        if self.show and written:
            _open(min(written, key=lambda path: (path.suffix != ".html", path.suffix != ".pdf")))
        if self.mlflow_run:
            tracking.log(report.results, made, self.mlflow_run)
        if failure:
            raise failure

    def _documents(self, report: "Report") -> tuple[dict[str, bytes], ReporterError | None]:
        from reporter import documents

        console.progress("Drawing the report")
        results = report.results
        if self.pdf_worker:
            self.pdf_worker.begin(documents.print_pdf, results, report.templates)
        made = {kind: documents.render(kind, results, report.templates) for kind in self.formats if kind != "pdf"}
        if not self.pdf_worker:
            return made, None
        console.progress("Laying out the PDF")
        try:
            printed = self.pdf_worker.result()
        except ReporterError as failure:
            return made, failure
        for warning in printed.warnings:
            console.warn(warning)
        return made | {"pdf": printed.content}, None


@contextmanager
def started(formats: tuple[str, ...], show: bool, mlflow_run: str | None = None) -> Iterator[Build]:
    if "pdf" in formats:
        with Worker(_load_pdf_libraries) as worker:
            yield Build(formats, show, mlflow_run, worker)
    else:
        yield Build(formats, show, mlflow_run, None)


def _load_pdf_libraries() -> None:
    from reporter.render import html, pdf  # noqa: F401

    pdf.preload()


def _open(path: Path) -> None:
    import webbrowser

    if not webbrowser.open(path.resolve().as_uri()):
        console.warn(f"There is no browser here to open {path} in.")
