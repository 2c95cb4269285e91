"""Every command's help reads the same way, fits a plain terminal, and has all that parses."""

import re

import pytest
import surface


@pytest.fixture(scope="module")
def helps(lapwing, option_tables):
    return {name: surface.output(lapwing, *name.split(), "--help") for name in ["", *option_tables]}


def test_the_help_fits_eighty_columns_and_has_an_example(helps):
    assert {"", "run", "bench", "report", "compare", "top"} <= set(helps)
    for name, text in helps.items():
        assert [line for line in text.splitlines() if len(line) > 80] == []
        assert text.startswith(f"Usage: lapwing {name}")
        assert re.search(r"\[OPTION\]\.\.\.|\[-o DIR\]", text.splitlines()[0])
        assert "\nExample" in text


def test_the_help_has_every_flag_that_parses_and_no_other(helps, option_tables):
    for name, table in option_tables.items():
        assert surface.documented_flags(helps[name], indent=6) == table


def test_a_flags_help_names_each_word_that_it_takes(helps, build_dir):
    for (name, flag), words in surface.choices(build_dir).items():
        entry = re.search(rf"^ +{flag} .*\n( {{7}}.*\n)*", helps[name], re.M)[0]
        assert set(words) - set(re.findall(r"\w+", entry)) == set(), entry
