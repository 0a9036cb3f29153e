"""Time one whole process in a scratch folder, and check what it wrote. For Linux and macOS."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ss.host.config import cache_home

# Each process gets only these and PATH, so no key, proxy or tracing setting of yours reaches it.
_QUIET = {
    "OPENAI_API_KEY": "none",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_TELEMETRY": "False",
    "LANGSMITH_TRACING": "false",
    "OTEL_SDK_DISABLED": "true",
    "DO_NOT_TRACK": "1",
}


@dataclass(frozen=True)
class Contender:
    name: str
    command: list[str | Path]
    expected: list[str]  # the lines of `output`
    output: str = "stdout"
    embedded: bool = False  # it gets no config, and the user's cache of models
    least_right: float = 1  # the share of the lines that must be as expected


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    right: int


@contextmanager
def model_server(delay: float) -> Iterator[str]:
    command = [sys.executable, str(Path(__file__).with_name("loopback.py")), str(delay)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        yield server.stdout.readline().strip()


def measure(contender: Contender, url: str, data: Path) -> Timing:
    """The files in `data` are there for it to read."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for file in data.iterdir():
            (folder / file.name).hardlink_to(file)  # Strusky refuses a symbolic link that leads out of the folder
        if not contender.embedded:
            (folder / "config.toml").write_text(f'[llm]\nmodel = "loopback"\nbase_url = "{url}"\napi_key = "none"\n')
        env = _QUIET | {"PATH": os.environ["PATH"], "HOME": scratch, "STRUSKY_HOME": scratch}
        env |= {"OPENAI_BASE_URL": url, "OPENAI_API_BASE": url, "STRUSKY_CACHE": str(cache_home())}
        with (folder / "stdout").open("w") as out, (folder / "stderr").open("w") as err:
            began = time.perf_counter()
            process = subprocess.Popen(
                contender.command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=err
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        lines, expected = (folder / contender.output).read_text().splitlines(), contender.expected
        right = sum(map(str.__eq__, lines, expected))
        if process.returncode or len(lines) != len(expected) or right < contender.least_right * len(expected):
            sys.exit(f"{contender.name} failed or gave the wrong output.\n{(folder / 'stderr').read_text()}")
    return Timing(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, right)
