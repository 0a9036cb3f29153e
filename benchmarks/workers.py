"""Runs on workers, against a real Temporal server and a stand-in model. It needs `temporal` on the PATH.

python benchmarks/workers.py scaling   one, three and eight workers of 3 jobs, and a model that takes 1 s
python benchmarks/workers.py cost      what Temporal adds to a call, with a model that takes no time
python benchmarks/workers.py long      20,000 calls to such a model, and the memory along the way
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from timing import model_server

STRUSKY = [sys.executable, "-m", "ss"]
PROGRAM = """
input $calls as number
for each $n in (%range 1 $calls):
  $answer = infer "Is this even or odd? $n"
  %print $answer
end
"""
TARGETS = {3: 2.5, 8: 6}


@dataclass
class Office:
    """A Temporal server, and a folder whose config names the stand-in."""

    folder: Path
    address: str
    stack: ExitStack

    def start(self, *words: str) -> subprocess.Popen[str]:
        env = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "STRUSKY_CONFIG_HOME": str(self.folder)}
        process = subprocess.Popen(
            [*STRUSKY, *words], cwd=self.folder, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def hire(self, count: int, jobs: int) -> list[subprocess.Popen[str]]:
        workers = [self.start("worker", "--temporal", self.address, "--jobs", str(jobs)) for _ in range(count)]
        for worker in workers:
            assert worker.stderr and (said := worker.stderr.readline()).startswith("Answering"), said
        return workers

    def answers(self, calls: int, *flags: str) -> Iterator[tuple[int, int]]:
        """Run the program, and give each answer's number, once checked, with the coordinator's process id."""
        run, number = self.start("main.ss", f"calls={calls}", *flags), 0
        assert run.stdout and run.stderr
        for number, line in enumerate(run.stdout, 1):
            assert line == f"{'odd' if number % 2 else 'even'} {number}\n", line
            yield number, run.pid
        assert run.wait() == 0 and number == calls, run.stderr.read()

    def seconds(self, calls: int, *flags: str) -> float:
        """Of the whole command."""
        began = time.perf_counter()
        list(self.answers(calls, *flags))
        return time.perf_counter() - began


@contextmanager
def office(delay: float) -> Iterator[Office]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = stack.enter_context(model_server(delay))
        (folder / "config.toml").write_text(f'[llm]\nmodel = "loopback"\nbase_url = "{url}"\napi_key = "none"\n')
        (folder / "main.ss").write_text(PROGRAM)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = ["temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", str(port)]
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        stack.callback(server.kill)
        assert server.stdout and server.stdout.readline(), "The Temporal server did not start."
        yield Office(folder, f"127.0.0.1:{port}", stack)


def scaling(calls: int = 240) -> None:
    with office(1) as here:
        hired, alone = 0, 0.0
        for count in (1, *TARGETS):
            here.hire(count - hired, 3)
            seconds, hired = here.seconds(calls, "--temporal", here.address), count
            alone = alone or seconds
            target = TARGETS.get(count, 1)
            verdict = f"target {target}x: {'met' if alone / seconds >= target else 'MISSED'}" if count > 1 else ""
            print(f"{count} x 3 jobs, {calls} calls: {seconds:5.1f} s, {alone / seconds:.2f}x  {verdict}", flush=True)


def cost(calls: int = 200) -> None:
    with office(0) as here:
        here.hire(1, 3)
        for name, flags in {"local": [], "on a worker": ["--temporal", here.address]}.items():
            times = [time.perf_counter() for _ in here.answers(calls + 1, "--jobs", "1", *flags)]
            print(f"{name}, one at a time: {1000 * (times[-1] - times[0]) / calls:.1f} ms a call")


def long(calls: int = 20_000) -> None:
    def megabytes(process: int) -> str:
        return f"{int(subprocess.check_output(['ps', '-o', 'rss=', '-p', str(process)])) * 1024 / 1e6:.1f} MB"

    with office(0) as here:
        [worker], began = here.hire(1, 32), time.perf_counter()
        for number, run in here.answers(calls, "--temporal", here.address):
            if number % (calls // 20) == 0 and number < calls:
                memory = f"coordinator {megabytes(run)}, worker {megabytes(worker.pid)}"
                print(f"{number:6,} calls, {time.perf_counter() - began:4.0f} s: {memory}", flush=True)
        seconds = time.perf_counter() - began
        print(f"{calls:,} calls in {seconds:.0f} s: {calls / seconds:.0f} a second")


if __name__ == "__main__":
    if not (part := {"scaling": scaling, "cost": cost, "long": long}.get("".join(sys.argv[1:2]))):
        sys.exit(__doc__)
    part(*map(int, sys.argv[2:]))
