"""Finds the `lapwing` command that came with this package."""

from pathlib import Path


def path() -> Path:
    """The command's file: inside the package in a wheel, and in bin/ of a build folder."""
    package = Path(__file__).absolute().parent  # A build folder may hold links to the sources.
    for prefix in (package, package.parent.parent):
        if (command := prefix / "bin" / "lapwing").is_file():
            return command
    raise FileNotFoundError(
        f"the lapwing command that belongs to {package} is missing: install Lapwing again, or "
        "build it with LAPWING_BUILD_COMMAND on"
    )
