"""dialoop's feature definitions, where `feast apply` finds them.

DIALOOP_FEATURES names the folder of offline rows: `artifacts.features` in the result of `dialoop run --json`.
"""

import os
from pathlib import Path

from dialoop.stores.features import definitions

conversation, turn = definitions.conversation, definitions.turn
dialogue_state = definitions.dialogue_state(str(Path(os.environ.get("DIALOOP_FEATURES", "data/states")).resolve()))
