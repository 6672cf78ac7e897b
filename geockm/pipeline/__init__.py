"""The one way from inputs to plans, which every command takes. `Planner` lists the steps."""

from geockm.pipeline.planner import Planner

__all__ = ["Planner"]
