"""Where Save writes. It is settled when the editor starts, so that no request ever names a path."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from geockm.errors import OutputError
from geockm.outputs import maps
from geockm.outputs.cartography.tiles import background
from geockm.outputs.saving import plan_files
from geockm.phrases import counted
from geockm.plan_data import PlanData


@dataclass
class Destination:
    """The files for the plan and its map. Each save supersedes the last, which is not kept as well."""

    plan_file: Path
    map_file: Path | None
    tiles: str | None
    force: bool
    written: plan_files.Written | None = None

    def check(self, sources: Collection[Path]) -> None:
        """Raise now, before any work is done by hand, whatever would stop `write`."""
        background(self.tiles)
        plan_files.check_plan_target(self.plan_file, sources=sources, force=self.force)
        if self.map_file:
            maps.check_map_target(self.map_file, sources=sources, force=self.force, tiles=self.tiles)

    def write(self, plan: PlanData) -> tuple[str, bool]:
        """Save the plan, or raise. Tell what was written, and whether there is cause for concern."""
        written = plan_files.write_plan(plan, self.plan_file, force=self.force, supersedes=self.written)
        self.written = written
        paths, remarks, troubled = [*written.paths], [*written.notices], not plan.valid
        if not plan.valid:
            remarks.insert(0, f"The plan has {counted(len(plan.faults), 'fault')}.")
        if self.map_file:
            try:
                remarks += maps.write_map(plan, self.map_file, tiles=self.tiles, force=self.force)
                paths.append(self.map_file)
            except OutputError as error:
                remarks.append(f"Its map is not saved. {error}")
                troubled = True
        return " ".join([f"Saved {' and '.join(map(str, paths))}.", *remarks]), troubled
