"""Fills a wheel or an sdist with the files of data/files.txt, and with nothing else.

A wheel has the notebooks, book and data inside the package. An editable install needs no copy.
"""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Carry(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        lines = (root / "data" / "files.txt").read_text(encoding="utf-8").splitlines()
        for file in (file for line in lines if version != "editable" for file in root.glob(line)):
            place = file.relative_to(root).as_posix()
            if self.target_name == "sdist" or place.startswith("helpers/"):
                build_data["force_include"][str(file)] = place
            elif not place.startswith(("tests/", ".")):
                build_data["force_include"][str(file)] = f"helpers/_project/{place}"
