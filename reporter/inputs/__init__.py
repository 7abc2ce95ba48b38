"""Files or data frames -> one aligned, checked Dataset."""

from reporter.inputs.reading import read_dataset

__all__ = ["read_dataset"]
