"""Hands in one row of the manual's table, as table_row.h does, and shows it."""

import os

_statuses = [0]


def _hand_in(*fields: str) -> None:
    if path := os.environ.get("BENCH_ROWS"):
        with open(path, "a", encoding="utf-8") as file:
            print(*fields, sep="\t", file=file)


def add_row(
    name: str, what: str, measured: str, target: str = "", beside: str = "", is_met: bool = True
) -> None:
    """`name` is what `make bench ONLY=` takes, and `beside` has the floors, peers and counts."""
    outcome = f" (target {target}: {'ok' if is_met else 'MISSED'})" if target else ""
    print(f"{what}: {measured}{outcome}" + (f"\n    {beside}" if beside else ""), flush=True)
    _hand_in(name, what, measured, target, beside, "" if is_met else "missed")
    _statuses.append(0 if is_met else 1)


def skip_row(name: str, what: str, needs: str) -> None:
    """In CI that is a failure."""
    print(f"{what}: skipped, since it needs {needs}", flush=True)
    _hand_in(name, what, "", "", f"Needs {needs}", "skipped")
    _statuses.append(2 if os.environ.get("CI") else 0)


def exit_status() -> int:
    return max(_statuses)
