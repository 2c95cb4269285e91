"""Lapwing: where a program's time, CPU, memory and GPU went."""

from lapwing import _decorators, _dynamo, _native, _resumption
from lapwing._bench import BenchResult, Candidate, Verdict, bench
from lapwing._monitor import Monitor, MonitorFigures
from lapwing._native import Scope, counter, phase, reset, scope
from lapwing._report import Report, read, report
from lapwing._stats import Barrier, Stat, StatFigures, fact

__all__ = [
    "Barrier",
    "BenchResult",
    "Candidate",
    "Monitor",
    "MonitorFigures",
    "Report",
    "Scope",
    "Stat",
    "StatFigures",
    "Verdict",
    "bench",
    "counter",
    "fact",
    "phase",
    "read",
    "report",
    "reset",
    "scope",
]
__version__ = _native.version

_native.connect(_decorators.decorate, _resumption.watch)
_dynamo.install()
