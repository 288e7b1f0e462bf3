"""Steps that learn from the training patients, but never from their outcome."""

from riskset.preprocessing.genes import GeneFilter

__all__ = ["GeneFilter"]
