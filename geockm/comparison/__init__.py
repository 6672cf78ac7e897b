"""What changes from one plan to another of the same areas, and for whom."""

from geockm.comparison.differences import ComparisonData, compare_plans

__all__ = ["ComparisonData", "compare_plans"]
