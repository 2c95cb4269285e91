"""The installed man page and completions, in their real readers, against the command's flags."""

import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path

import pytest
import surface

# Ctrl-T inserts every completion, and `lapwing` prints its arguments.
SETUP = {
    "bash": """
        source '{share}/bash-completion/completions/lapwing'
        bind '"\\C-t": insert-completions'
    """,
    "zsh": """
        fpath=('{share}/zsh/site-functions' $fpath)
        autoload compinit && compinit -u -D
        insert-all() {{ compstate[insert]=all; }}
        complete-all() {{ local -a comppostfuncs=(insert-all); _main_complete; }}
        zle -C complete-all complete-word complete-all
        bindkey -e '^T' complete-all
    """,
}
COMMON_SETUP = "\nlapwing() { printf '{{%s}}' \"$@\"; }\nPS1='ready> '\n"


class Terminal:
    def __init__(self, name, share):
        Path(".zshrc").write_text(SETUP[name].format(share=share) + COMMON_SETUP)
        options = {"bash": ["--rcfile", ".zshrc"], "zsh": ["--no-globalrcs"]}[name]
        self.master, slave = pty.openpty()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", name, *options, "-i"],
            **dict.fromkeys(["stdin", "stdout", "stderr"], slave),
            env={"PATH": os.environ["PATH"], "HOME": os.getcwd(), "TERM": "dumb"},
        )
        os.close(slave)
        self.read_until("ready> ")

    def read_until(self, pattern):
        text = ""
        while not re.search(pattern, text, re.DOTALL):
            assert select.select([self.master], [], [], 60)[0], text
            text += os.read(self.master, 65536).decode()
        return text

    def complete(self, line):
        os.write(self.master, f"{line}\x14\r".encode())
        words = re.findall(r"\{\{(.*?)\}\}", self.read_until(r"\}\}.*ready> "))
        return words[line.count(" ") - 1 :]

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.master)


@pytest.fixture(params=["bash", "zsh", "fish"])
def complete(request, prefix, require):
    """complete(line) gives the set of words offered at its end, in a folder with a few files."""
    name = request.param
    require(shutil.which(name), name)
    Path("my run").mkdir()
    Path("my model.onnx").touch()

    def tidy(words):
        return {word.rstrip("/").rpartition("=")[2] or word.rstrip("=") for word in words}

    def ask_fish(line):
        script = "source $argv[1]; function lapwing; end; complete -C $argv[2]"
        file = prefix / "share/fish/vendor_completions.d/lapwing.fish"
        command = ["fish", "--no-config", "-c", script, file, line]
        result = subprocess.run(
            command, capture_output=True, text=True, check=True, env={**os.environ, "HOME": "."}
        )
        assert result.stderr == ""
        return tidy(each.split("\t")[0] for each in result.stdout.splitlines())

    if name == "fish":
        yield ask_fish
    else:
        terminal = Terminal(name, prefix / "share")
        yield lambda line: tidy(terminal.complete(line))
        terminal.close()


def test_commands_flags_and_words_are_the_real_ones(complete, option_tables, build_dir):
    assert complete("lapwing ") == set(option_tables)
    assert complete("lapwing --") == {"--help", "--version"}
    for command, table in option_tables.items():
        assert complete(f"lapwing {command} -") == set(table)
    for (command, flag), words in surface.choices(build_dir).items():
        assert complete(f"lapwing {command} {flag} ") == set(words)
    assert complete("lapwing report --format=p") == {"perfetto", "pprof", "prometheus"}


def test_paths_and_programs(complete):
    assert complete("lapwing bench --runs 3 my") == {"my run", "my model.onnx"}
    assert complete("lapwing run -o my") == {"my run"}
    assert complete("lapwing bench --runtime-lib my") == {"my run", "my model.onnx"}
    assert complete("lapwing bench --name my") <= {"my"}
    for options in ["", "-- ", "-o out --timeline ", "--timeline=1M --gpus none -- "]:
        assert "sha256sum" in complete(f"lapwing run {options}sha256su")
        assert "my model.onnx" in complete(f"lapwing run {options}cat my")
        assert "--mpi" not in complete(f"lapwing run {options}cat --mp")


@pytest.mark.usefixtures("yajl")
def test_the_offered_words_are_those_that_the_command_takes(lapwing, build_dir):
    choices = surface.choices(build_dir)
    assert ("report", "--view") in choices
    for (command, flag), words in choices.items():
        operands = ["model.onnx"] if command == "bench" else []
        line = [lapwing, command, flag, "?", *operands]
        refusal = subprocess.run(line, capture_output=True, text=True, check=False).stderr
        taken = set(re.split(", | or ", re.search(r"\w+(, \w+)* or \w+", refusal)[0]))
        traces = {"chrome", "perfetto"} if command == "bench" else set()
        assert set(words) == taken - traces, line


def test_the_man_page_has_every_flag_and_setting(prefix, option_tables, require):
    require(shutil.which("groff"), "groff")
    command = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/lapwing.1"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stderr == ""
    sections = dict(re.findall(r"^([A-Z ]*[A-Z])\n((?: .*\n|\n)*)", result.stdout, re.MULTILINE))

    for name, table in option_tables.items():
        assert surface.documented_flags(sections[f"LAPWING {name.upper()}"], indent=7) == table
    assert sorted(re.findall(r"LAPWING_\w+", sections["ENVIRONMENT"])) == surface.settings()
