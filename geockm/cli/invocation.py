"""One run of a command, and the files that it will write. They are all checked before any work."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from geockm.errors import InputError, OutputError
from geockm.options import files_read
from geockm.outputs import maps
from geockm.outputs.saving import plan_files

FOLDER = Path("maps")


class Invocation:
    """The options that every command has. The other `keywords` are for the API."""

    def __init__(self, source: str, as_json: bool, quiet: bool, force: bool, **keywords: Any) -> None:
        self.source, self.keywords = source, keywords
        self.as_json, self.quiet, self.force = as_json, quiet, force
        self.sources = files_read(source, keywords)
        self._taken: set[str] = set()

    def default(self, ending: str) -> Path:
        """A name in the default folder that is made from the input's."""
        return FOLDER / f"{Path(self.source).stem}_{ending}"

    def default_plan(self) -> Path:
        """Where a plan goes without ``-o``. That is often where ``--from`` is, which must stay."""
        usual, inputs = self.default("territories.gpkg"), set(map(os.path.realpath, self.sources))
        return self.default("replanned.gpkg") if os.path.realpath(usual) in inputs else usual

    def claim(self, path: Path | None, check: Callable[..., None], **settings: object) -> None:
        """Make sure that `path`, if given, can be written and is named only once."""
        if path is None:
            return
        check(path, sources=self.sources, force=self.force, **settings)
        if os.path.realpath(path) in self._taken:
            raise OutputError(f"Two outputs are both called {path}. Give each a name of its own.")
        self._taken.add(os.path.realpath(path))

    def claim_plan(
        self, output: Path | None, map_file: Path | None, *, no_map: bool, show: bool, tiles: str | None
    ) -> Path | None:
        """Claim a plan and its map, and tell where that goes."""
        if no_map and (map_file or show):
            raise InputError("--no-map cannot go with --map or --open. Leave one out.")
        self.claim(output, plan_files.check_plan_target, routes=self.keywords.get("streets") is not None)
        if map_file is None and not no_map and (output or show):
            map_file = output.with_suffix(".html") if output else self.default("check.html")
        self.claim(map_file, maps.check_map_target, tiles=tiles)
        return map_file
