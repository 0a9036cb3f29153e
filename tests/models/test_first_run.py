"""Getting the embedded model: the engine's check, pins, and downloads from a stand-in hub."""

import hashlib
import os
import platform
import signal
import subprocess
import sys
import sysconfig
import time
import tomllib
from pathlib import Path

import anyio
import pytest
from huggingface_hub import constants
from packaging.requirements import Requirement
from support.web_server import Site

from ss.host.config import DEFAULT_MODEL
from ss.lang.diagnostics import Fatal
from ss.models.answers.learner import _LEARNING_MODELS
from ss.models.embedded import hub as hub_files
from ss.models.embedded import llama, weights
from ss.models.embedded.pins import PINS, Pin

DATA = b"".join(hashlib.sha256(b"%d" % number).digest() for number in range(1000)) * 125  # 4 MB
HALF, COMMIT = len(DATA) // 2, "a" * 40
MODEL, READY, READY_FILE = "hf:owner/models/small/q4.gguf", "ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf"


def sha256(data):
    return hashlib.sha256(data).hexdigest()


class Hub(Site):
    """`faults` says how each download in turn goes wrong, and `starts` notes the byte that each asked for."""

    def serve(self, repository="owner/models", name="small/q4.gguf", data=DATA, etag=None, faults=(), at=("main",)):
        self.starts, faults = [], list(faults)

        def describe(handler):
            fields = {"X-Repo-Commit": COMMIT, "X-Linked-ETag": f'"{etag or sha256(data)}"', "X-Linked-Size": len(data)}
            handler.reply(302, {**fields, "Location": f"http://localhost:{self.server_port}/cdn", "Content-Length": 0})

        def send(handler):
            fault = faults.pop(0) if faults else ""
            self.starts.append(start := int(handler.headers.get("Range", "bytes=0-")[6:-1]))
            if fault == "busy":
                return handler.reply(503, {"Content-Length": 0})
            start *= fault != "no ranges"
            body = bytes(len(data) - start) if fault == "damage" else data[start:]
            handler.close_connection = is_cut = fault in ("drop", "stall")
            handler.reply(206 if start else 200, {"Content-Length": len(body)}, data[start:HALF] if is_cut else body)
            if fault == "stall":
                self.closing.wait()

        self.route("/cdn", send)
        for revision in (*at, COMMIT):
            self.route(f"/{repository}/resolve/{revision}/{name}", describe)


@pytest.fixture
def hub(folder, tmp_path, monkeypatch):
    with Hub() as site:
        settings = {"STRUSKY_CACHE": tmp_path / "cache", "HF_HOME": tmp_path / "hf", "HF_ENDPOINT": site.url}
        for name, value in (settings | dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1,localhost")).items():
            monkeypatch.setenv(name, str(value))
        template = site.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hf" / "hub"))
        monkeypatch.setattr(hub_files, "_PAUSE", 0)
        yield site


def obtain(model=MODEL):
    notes = []
    return anyio.run(weights.obtain, model, notes.append).read_bytes(), "\n".join(notes)


def kept():
    return list(weights.place_of(MODEL).parent.iterdir())


def partial():
    return weights.place_of(MODEL).with_suffix(".download") / "small--q4.gguf"


def leave_half(hub):
    hub.serve(faults=["drop"] * 9)
    with pytest.raises(Fatal, match="internet connection"):
        obtain()
    assert hub.starts == [0, HALF, HALF, HALF, HALF]


@pytest.mark.parametrize(
    ("faults", "starts"),
    [([], [0]), (["drop"], [0, HALF]), (["busy", "drop", "no ranges"], [0, 0, HALF])],
)
def test_a_download_is_announced_survives_faults_and_leaves_one_file(hub, faults, starts):
    hub.serve(faults=faults)
    data, notes = obtain()
    assert data == DATA and "(4 MB)" in notes and hub.starts == starts
    assert kept() == [weights.place_of(MODEL)]


def test_the_token_goes_to_the_hub_and_not_where_it_redirects(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    hub.serve()
    obtain()
    assert {(path == "/cdn", "Authorization" in fields) for path, fields in hub.requests} == {
        (True, False),
        (False, True),
    }


@pytest.mark.parametrize("etag", [None, hashlib.sha1(b"blob %d\0" % len(DATA) + DATA).hexdigest()])
def test_a_damaged_download_is_never_kept(hub, etag):
    hub.serve(faults=["damage"], etag=etag)
    with pytest.raises(Fatal, match="arrived damaged"):
        obtain()
    assert not weights.place_of(MODEL).exists() and obtain()[0] == DATA


def test_a_damaged_half_is_fetched_again(hub):
    leave_half(hub)
    partial().write_bytes(bytes(HALF))
    hub.serve()
    assert obtain()[0] == DATA and hub.starts == [HALF, 0]


def test_half_of_another_version_is_not_used(hub):
    leave_half(hub)
    hub.serve(data=DATA[::-1], etag="a-mirrors-own")
    assert obtain()[0] == DATA[::-1] and hub.starts == [0]


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_one_signal_stops_a_download_and_resuming_goes_on_from_there(hub, strusky, name, status):
    hub.serve(faults=["stall"])
    Path("config.toml").write_text(f'[llm]\nmodel = "{MODEL}"\n')
    Path("a.ss").write_text('for each $n in [1, 2, 3]:\n    $a = infer "Say $n"\nend\n')
    command = [sys.executable, "-m", "ss", "a.ss", "--config", "config.toml"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        try:
            while run.poll() is None and not (partial().exists() and partial().stat().st_size == HALF):
                time.sleep(0.02)
            run.send_signal(getattr(signal, name))
            said = run.communicate(timeout=60)[1]
        finally:
            run.kill()
    assert run.returncode == status and "Traceback" not in said, said
    said = strusky("resume").err
    assert "Going on from the 2 MB" in said and "llama.cpp cannot load" in said
    assert hub.starts == [0, HALF] and kept() == [weights.place_of(MODEL)] and kept()[0].read_bytes() == DATA


def test_a_model_in_the_cache_is_left_as_it_is_and_its_litter_goes(hub):
    path = Path(os.environ["STRUSKY_CACHE"], "models", "HuggingFaceTB--SmolLM3-3B.v1.gguf")
    (litter := path.with_suffix(".download") / "models--a--b" / "blobs").mkdir(parents=True)
    (litter / "c.incomplete").touch()
    path.write_bytes(b"from before")
    changed = path.stat().st_mtime_ns  # saved states are found by it
    assert obtain(DEFAULT_MODEL) == (b"from before", "") and not hub.requests
    assert kept() == [path] and path.stat().st_mtime_ns == changed


def test_every_model_that_strusky_chooses_is_pinned():
    assert {DEFAULT_MODEL, *_LEARNING_MODELS, *(name for name, _ in weights._READY.values())} == set(PINS)


@pytest.fixture
def pinned(monkeypatch):
    monkeypatch.setitem(PINS, READY, Pin("b" * 40, {READY_FILE: sha256(DATA)}))


@pytest.mark.parametrize("revision", ["b" * 40, "main"])
def test_a_pinned_file_comes_from_its_revision_or_from_a_mirror_of_main(hub, pinned, revision):
    hub.serve(READY, READY_FILE, at=[revision])
    assert obtain(DEFAULT_MODEL)[0] == DATA and "b" * 40 in hub.requests[0][0]


def test_a_changed_ready_file_gives_way_to_the_makers_pinned_files(hub, pinned):
    hub.serve(READY, READY_FILE, data=b"newer")
    with pytest.raises(Fatal, match=r"(?s)does not serve config\.json.*strusky init"):
        obtain(DEFAULT_MODEL)
    assert not hub.starts
    assert f"/{DEFAULT_MODEL}/resolve/{PINS[DEFAULT_MODEL].revision}/config.json" in dict(hub.requests)


def test_a_mirror_cannot_pass_off_other_content_as_pinned(hub, pinned):
    hub.serve(READY, READY_FILE, data=b"newer", etag="a-mirrors-own")
    with pytest.raises(Fatal, match="arrived damaged"):
        obtain(DEFAULT_MODEL)


@pytest.mark.parametrize(("theirs", "starts"), [(DATA, []), (b"other", [0])], ids=["same", "other"])
def test_the_users_own_hub_cache_is_used_if_it_has_the_pinned_file(hub, pinned, theirs, starts):
    snapshot = Path(constants.HF_HUB_CACHE, f"models--{READY.replace('/', '--')}", "snapshots", "b" * 40)
    snapshot.mkdir(parents=True)
    (snapshot / READY_FILE).write_bytes(theirs)
    hub.serve(READY, READY_FILE)
    assert obtain(DEFAULT_MODEL)[0] == DATA and hub.starts == starts
    assert (snapshot / READY_FILE).read_bytes() == theirs


def test_an_unknown_model_is_explained(hub):
    with pytest.raises(Fatal, match=r"(?s)has no model a/b.*HF_TOKEN"):
        obtain("a/b")


def pretend(monkeypatch, system, machine, release, error):
    def fail():
        raise error

    monkeypatch.setattr(llama, "import_llama", fail)
    for name, value in (("system", system), ("machine", machine), ("release", release)):
        monkeypatch.setattr(platform, name, lambda value=value: value)
    monkeypatch.setitem(sysconfig.get_config_vars(), "HOST_GNU_TYPE", release)


@pytest.mark.parametrize(
    ("system", "machine", "release", "error", "fix"),
    [
        ("Windows", "AMD64", "11", ImportError("DLL load failed"), "vc_redist.x64.exe"),
        ("Windows", "ARM64", "11", ModuleNotFoundError(), "cannot run on Windows on ARM"),
        ("Darwin", "arm64", "21.6.0", ModuleNotFoundError(), "cannot run on macOS 12"),
        ("Linux", "x86_64", "x86_64-pc-linux-musl", ModuleNotFoundError(), "cannot run on Alpine"),
        ("Linux", "x86_64", "6.1", ModuleNotFoundError(), "--reinstall"),
    ],
)
def test_the_engine_is_checked_before_any_download(hub, run, monkeypatch, system, machine, release, error, fix):
    pretend(monkeypatch, system, machine, release, error)
    said = run('$a = infer "Hello"').err
    assert fix in said and "strusky init" in said
    said = run('%remember "a" "a dog"\n%memory "pet" mode="semantic"').err
    assert fix in said and 'mode="fts"' in said and not hub.requests


@pytest.mark.parametrize(
    ("system", "machine", "release", "left_out"),
    [
        ("Linux", "x86_64", "6.1.0-generic", set()),
        ("Linux", "aarch64", "6.1.0-generic", set()),
        ("Linux", "s390x", "6.1.0-generic", {"xllamacpp"}),
        ("Windows", "AMD64", "11", set()),
        ("Windows", "ARM64", "11", {"xllamacpp"}),
        ("Darwin", "x86_64", "21.6.0", {"xllamacpp", "pypdfium2"}),
        ("Darwin", "arm64", "22.1.0", set()),
    ],
)
def test_the_install_leaves_out_what_has_no_wheel(monkeypatch, system, machine, release, left_out):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    there = {"sys_platform": system.lower().replace("windows", "win32"), "platform_machine": machine}
    there["platform_version"] = f"{system} Kernel Version {release}: Mon"
    wanted = {
        each.name for each in map(Requirement, project["dependencies"]) if each.marker and each.marker.evaluate(there)
    }
    assert {"xllamacpp", "pypdfium2"} - wanted == left_out
    pretend(monkeypatch, system, machine, release, ImportError())
    assert bool(llama._platform_without_wheel()) == bool(left_out)


@pytest.mark.parametrize(("release", "fix"), [("21.6.0", "needs macOS 13"), ("22.1.0", "--reinstall")])
def test_a_missing_pdf_reader_is_explained(run, monkeypatch, release, fix):
    pretend(monkeypatch, "Darwin", "arm64", release, ImportError())
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    Path("a.pdf").write_bytes(b"%PDF-1.4")
    said = run("%read a.pdf").err
    assert "the PDF reader" in said and fix in said
