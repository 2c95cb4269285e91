"""Starts real jobs under each MPI, over shared memory, and reads their recordings."""

import json
import os
import shutil
import subprocess
import time

SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_ess_singleton_isolated": "1",
    "UCX_TLS": "self,posix",
    "HWLOC_COMPONENTS": "-gl",  # It would look for X servers.
}
LAUNCHERS = {
    "openmpi": ["mpirun.openmpi"],
    "mpich": ["mpirun.mpich", "-launcher", "fork", "-localhost", "127.0.0.1"],
}
# Gives one rank settings of its own, and the clock of tests/mpi/clock.c.
ON_EXACT_CLOCK = """
rank=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}
eval "settings=\\$SETTINGS_OF_$rank"
exec env $settings LAPWING_CYCLE_COUNTER=0 LD_PRELOAD="$LD_PRELOAD:$0" "$@"
"""


class Mpi:
    def __init__(self, name, build_dir):
        self.name = name
        self.lapwing = build_dir / "bin" / "lapwing"
        self.launcher = LAUNCHERS[name]
        self.compiler = f"mpicc.{name}"
        self.mpirun = [*self.launcher, "-n", "4"]
        self.example = build_dir / "examples" / f"straggler-{name}"
        self.jobs = build_dir / "tests" / "mpi" / f"jobs-{name}"
        self.polite = build_dir / "tests" / "mpi" / "polite.so"
        self.settings = {**os.environ, **SETTINGS, "LD_PRELOAD": str(self.polite)}
        self.settings["CLOCK_EPOCH"] = str(time.time_ns() - time.monotonic_ns())
        self.exactly = ["sh", "-c", ON_EXACT_CLOCK, self.polite.with_name(f"clock-{name}.so")]

    def set_clock(self, rank, **settings):
        words = (f"CLOCK_{name.upper()}={value}" for name, value in settings.items())
        self.settings[f"SETTINGS_OF_{rank}"] = " ".join(words)

    def record(self, *options):
        return [self.lapwing, "run", "--mpi", "--gpus", "none", "-o", "out", *options, "--"]

    def start(self, *command):
        pipe = subprocess.PIPE
        return subprocess.Popen(
            command,
            env=self.settings,
            stdin=subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
            text=True,
        )

    def run(self, *command, check=True):
        with self.start(*command) as job:
            try:
                output, errors = job.communicate(timeout=120)
            finally:
                job.terminate()
        assert not check or job.returncode == 0, output + errors
        return subprocess.CompletedProcess(command, job.returncode, output, errors)

    def report(self, *what):
        command = [self.lapwing, "report", *(what or ["out"]), "--format", "json"]
        return json.loads(self.run(*command).stdout)

    def report_of(self, *program):
        self.run(*self.record(), *self.mpirun, *program)
        return self.report()

    def compile(self, *arguments):
        self.run(self.compiler, "-D_GNU_SOURCE", "-pthread", *arguments)


def find_mpi(name, build_dir, require):
    found = Mpi(name, build_dir)
    require(found.jobs.exists() and shutil.which(found.launcher[0]), f"{name} (make deps)")
    return found


def stragglers(report):
    return {each["name"]: (each["rounds"], each["straggler"]) for each in report["barriers"]}


def rounds(report):
    return {each["name"]: each["rounds"] for each in report["barriers"]}


def blame(report):
    """For each barrier: its rounds, its straggler, and who was last how often and at what cost."""
    return {
        barrier["name"]: (
            barrier["rounds"],
            barrier["straggler"],
            {
                each["id"]: (each["times_last"], each["waiting_caused_ns"])
                for each in barrier["participants"]
                if each["times_last"]
            },
        )
        for barrier in report["barriers"]
    }


def counts(report):
    return {"/".join(scope["path"]): scope["count"] for scope in report["scopes"]}


def warnings(report):
    of_mpi = {"mpi_unseen", "mpi_sessions", "missing_ranks", "rounds_dropped", "barriers_full"}
    return {warning["code"] for warning in report["warnings"]} & of_mpi
