from .base import Pipeline, Step
from .enrich import Attach, Clean, Totals

__all__ = ["Pipeline", "Attach", "Clean", "Totals"]
