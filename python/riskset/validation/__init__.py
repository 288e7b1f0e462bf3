"""How well a whole analysis predicts for patients that it has not seen."""

from riskset.validation.nested import Validation, validate

__all__ = ["Validation", "validate"]
