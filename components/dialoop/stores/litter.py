"""Tells durable data from the files that a file manager leaves in any folder that it shows."""

import re

from dialoop.pipeline.blobs import Blobs

_LITTER = re.compile(r"(^|/)(\.|thumbs\.db$|desktop\.ini$)", re.IGNORECASE)


def stored_names(blobs: Blobs) -> list[str]:
    return [name for name in blobs.names() if not _LITTER.search(name)]
