"""Files and frames, as planners save them, to validated areas, layers and rosters."""

from geockm.inputs.areas import Areas, read_areas, read_keys
from geockm.inputs.depots import as_position, read_depots
from geockm.inputs.roster import Roster, read_roster
from geockm.inputs.side_layers import read_layer

__all__ = [
    "Areas",
    "Roster",
    "as_position",
    "read_areas",
    "read_depots",
    "read_keys",
    "read_layer",
    "read_roster",
]
