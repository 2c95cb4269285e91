"""Every command's help reads the same way, and fits a plain terminal."""

import subprocess

import pytest

COMMANDS = [[], ["run"], ["bench"], ["report"], ["compare"], ["top"]]


@pytest.mark.parametrize("command", COMMANDS, ids=str)
def test_the_help_fits_eighty_columns_and_has_an_example(lapwing, command):
    text = subprocess.check_output([lapwing, *command, "--help"], text=True)
    assert [line for line in text.splitlines() if len(line) > 80] == []
    assert text.startswith(" ".join(["Usage: lapwing", *command]))
    assert "[OPTION]..." in text.splitlines()[0]
    assert "\nExample" in text
