"""The fixed recordings that tests/released/freeze.py made."""

import tarfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "released"


def unpack(name, folder):
    with tarfile.open(FOLDER / name) as archive:
        for member in archive:
            if member.isfile():
                (folder / member.name).parent.mkdir(exist_ok=True)
                (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder
