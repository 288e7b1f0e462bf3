"""The frozen model, and its JSON file."""

from riskset.signature.model import Signature, load

__all__ = ["Signature", "load"]
