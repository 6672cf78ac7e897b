"""Files and frames, as planners save them, to validated areas, layers and rosters."""

from geockm.inputs.areas import Areas, read_areas, read_keys, read_layer
from geockm.inputs.roster import Roster, read_roster

__all__ = ["Areas", "Roster", "read_areas", "read_keys", "read_layer", "read_roster"]
