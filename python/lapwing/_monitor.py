"""The thread that samples this process."""

from typing import NamedTuple

from lapwing import _native
from lapwing._figures import check_range, known


class MonitorFigures(NamedTuple):
    """From the latest start to the latest sample. A figure that was not measured is None."""

    samples: int
    wall_ns: int | None
    mean_cores: float | None
    peak_cores: float | None
    mean_rss_bytes: int | None
    peak_rss_bytes: int | None
    mean_pss_bytes: int | None
    peak_pss_bytes: int | None


class Monitor:
    """Samples CPU and memory into the recording, every `interval` seconds. It needs no GIL."""

    def __init__(self, interval: float = 0.01, *, pss: bool = False, gpus: bool = False) -> None:
        check_range("the interval, in seconds,", interval, 0.0001, 86400)
        self._handle = _native.create_monitor(round(interval * 1e9), pss, gpus)

    def start(self) -> None:
        """Forgets the figures so far. Sampling goes on while this object is kept."""
        _native.start_monitor(self._handle)

    def stop(self) -> None:
        _native.stop_monitor(self._handle)

    def read(self) -> MonitorFigures:
        return MonitorFigures(*known(_native.read_monitor(self._handle)))

    def __enter__(self) -> "Monitor":
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
