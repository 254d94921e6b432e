"""The directory provider of source texts."""

import os
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Sources:
    directories: dict[str, Path] = field(default_factory=dict)
    required: bool = False

    def find(self, namespace: str, name: str) -> bytes | None:
        directory = self.directories.get(namespace)
        if directory is None or name.startswith("/") or name.endswith("/") or ".." in name.split("/"):
            return None
        # A Path would drop a trailing `/.`, and so find a file that the name does not denote.
        path = os.path.join(directory, name)
        if not os.path.isfile(path) or not Path(path).resolve().is_relative_to(directory.resolve()):
            return None
        try:
            return Path(path).read_bytes()
        except OSError:
            return None
