"""Starts real jobs under each MPI, over shared memory, and reads their recordings."""

import json
import os
import shutil
import subprocess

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


class Mpi:
    def __init__(self, name, build_dir):
        self.name = name
        self.lapwing = build_dir / "bin" / "lapwing"
        self.launcher = LAUNCHERS[name]
        self.mpirun = [*self.launcher, "-n", "4"]
        self.example = build_dir / "examples" / f"straggler-{name}"
        self.jobs = build_dir / "tests" / "mpi" / f"jobs-{name}"
        self.polite = build_dir / "tests" / "mpi" / "polite.so"
        self.settings = {**os.environ, **SETTINGS, "LD_PRELOAD": str(self.polite)}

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
        self.run(f"mpicc.{self.name}", "-D_GNU_SOURCE", "-pthread", *arguments)


def find_mpi(name, build_dir, require):
    found = Mpi(name, build_dir)
    require(found.jobs.exists() and shutil.which(found.launcher[0]), f"{name} (make deps)")
    return found


def stragglers(report):
    return {each["name"]: (each["rounds"], each["straggler"]) for each in report["barriers"]}


def counts(report):
    return {"/".join(scope["path"]): scope["count"] for scope in report["scopes"]}


def warnings(report):
    of_mpi = {"mpi_unseen", "missing_ranks", "rounds_dropped", "barriers_full"}
    return {warning["code"] for warning in report["warnings"]} & of_mpi
