"""Times whole commands in turn, and keeps the servers that they call."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from dev.workspace import CACHE, ROOT, Failure, run

PROGRAMS = ROOT / "build/release/bin"
CLIENT = PROGRAMS / "p2o-client"
# No setting of the caller's may send a conversion elsewhere, or change a server.
PLAIN_ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("P2O_")}
QUICK_REPEATS = 3  # A quick command needs more runs for a steady median.

Words = Sequence[str | Path]


@dataclass
class Command:
    words: Words
    output: Path
    check: Callable[[Path], None] = lambda output: None  # After each run, untimed.
    repeats: int = 1  # In each round.
    times: list[float] = field(default_factory=list)
    peak_mib: float = 0

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)

    def warm_up(self) -> None:
        """Takes the peak through GNU time, as that of a child of ours would start from our own."""
        run(ROOT / "tools/conda-environment", CACHE / "gnu-time", "time")
        with tempfile.NamedTemporaryFile("r") as peak:
            self.run(CACHE / "gnu-time/bin/time", "--format=%M", f"--output={peak.name}")
            self.peak_mib = int(peak.read()) / 1024

    def run(self, *launcher: str | Path) -> float:
        with tempfile.TemporaryFile("w+") as log:
            start = time.perf_counter()
            process = subprocess.run([*launcher, *self.words], env=PLAIN_ENVIRONMENT, stdout=log, stderr=log)
            seconds = time.perf_counter() - start
            if process.returncode != 0 or not self.output.exists():
                log.seek(0)
                raise Failure(f"{' '.join(map(str, self.words))} failed:\n{log.read()[-2000:]}")
        self.check(self.output)
        self.output.unlink()  # Or the next command would pay for freeing it, or for writing it to disk.
        return seconds


def time_in_turn(commands: Sequence[Command], rounds: int) -> None:
    for command in commands:
        command.warm_up()
    for _ in range(rounds):
        for repeat in range(max(command.repeats for command in commands)):
            for command in commands:
                if repeat < command.repeats:
                    command.times.append(command.run())


@dataclass(frozen=True)
class Server:
    address: str
    pid: int

    def files(self, name: str) -> str:
        """That file in /proc, of the server and of each process under it."""
        family, texts = [str(self.pid)], []
        for pid in family:
            with suppress(OSError):  # A fork may just have ended.
                texts.append(Path(f"/proc/{pid}/{name}").read_text())
                for children in Path(f"/proc/{pid}/task").glob("*/children"):
                    family += children.read_text().split()
        return "".join(texts)

    def peak_mib(self) -> float:
        """Of the server's own process. A job's is that of a conversion in the client."""
        return int(re.findall(r"VmHWM:\s*(\d+)", self.files("status"))[0]) / 1024

    def cpu_seconds(self) -> float:
        stats = [line.rpartition(")")[2].split() for line in self.files("stat").splitlines()]
        return sum(int(ticks) for stat in stats for ticks in stat[11:15]) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serving(*words: str | Path) -> Iterator[Server]:
    """Runs a server that prints the loopback address at which it listens."""
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(words, env=PLAIN_ENVIRONMENT, stdout=log, stderr=log) as process,
    ):
        try:
            deadline = time.monotonic() + 30
            while not (address := re.search(r"127\.0\.0\.1:[1-9]\d*(?=\D)", Path(log.name).read_text())):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise Failure(f"{words[0]} did not start:\n{Path(log.name).read_text()}")
                time.sleep(0.01)
            yield Server(address[0], process.pid)
        finally:
            process.kill()


def p2o_server(scratch: Path, *flags: str) -> Words:
    return [
        PROGRAMS / "p2o-server",
        "--listen=127.0.0.1:0",
        "--metrics-listen=off",
        f"--spool-dir={scratch}",
        *flags,
    ]
