"""Dataset and Config -> Results."""

from reporter.evaluation.pipeline import evaluate_dataset

__all__ = ["evaluate_dataset"]
