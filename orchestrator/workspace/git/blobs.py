"""Read many files out of git, with one command."""

import os
import re
from collections.abc import Collection

from orchestrator.workspace.git.repository import Repository


def read_blobs(repository: Repository, names: Collection[str]) -> dict[str, bytes]:
    """The files among these objects, each named by its id or as COMMIT:PATH."""
    if not names:
        return {}
    output = os.fsencode(repository.git("cat-file", "--batch", stdin="\n".join(names) + "\n")) + b"\n"
    blobs, start = {}, 0
    for name in names:
        end = output.index(b"\n", start)
        header, start = re.fullmatch(rb"\w+ (\w+) (\d+)", output[start:end]), end + 1
        if header:
            content = output[start : start + int(header[2])]
            start += len(content) + 1
            if header[1] == b"blob":
                blobs[name] = content
    return blobs
