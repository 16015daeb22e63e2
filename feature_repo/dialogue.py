"""dialoop's feature definitions, where `feast apply` finds them.

DIALOOP_FEATURES names the offline rows: `artifacts.features` in a run's result, a folder or an s3:// address.
"""

import os
from pathlib import Path

from dialoop.pipeline.blobs import FolderBlobs, open_blobs
from dialoop.pipeline.digests import digest_value
from dialoop.stores.features import definitions

rows = os.environ.get("DIALOOP_FEATURES", "data/states")
if rows.startswith("s3://"):  # DuckDB would have to download an extension, and reads none of boto3's settings
    remote, copy = open_blobs(rows), FolderBlobs(Path("data", digest_value(rows)))
    for name in set(remote.names()) - set(copy.names()):
        copy.put(name, remote.get(name))
    rows = copy.folder

conversation, turn = definitions.conversation, definitions.turn
dialogue_state = definitions.dialogue_state(str(Path(rows).resolve()))
