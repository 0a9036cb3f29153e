"""Published servers, fetched by uvx and npx."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support.paths import ROOT

pytestmark = pytest.mark.usefixtures("agreed")

PROGRAM = """
import git from uvx://mcp-server-git@2026.10.19
import files from npx://@modelcontextprotocol/server-filesystem@2026.8.31?.
import all from npx://@modelcontextprotocol/server-everything@2026.8.31
%files.write_file note.txt "héllo"
%print (%files.read_text_file note.txt)
%files.list_directory "."
%files.directory_tree "."
%files.get_file_info note.txt
%all.get-structured-content "Chicago"
%print ("note.txt" in (%git.git_status "."))
%print (%all.get-sum "1" 2)
for each $part in %all.get-tiny-image:
    if "mime_type" in $part:
        %write tiny.png $part
    end
end
try:
    %files.read_text_file absent.txt
on error $problem:
    %print ("ENOENT" in $problem.message)
end
"""


def test_git_filesystem_and_everything(run, folder):
    subprocess.run(["git", "init", "--quiet"], check=True)
    got = run(PROGRAM)
    assert got.out == "héllo\ntrue\nThe sum of 1 and 2 is 3.\ntrue\n", got.err
    assert got.err == ""
    assert (folder / "tiny.png").read_bytes().startswith(b"\x89PNG")


def test_the_time_example_with_no_uvx_on_the_path(strusky, monkeypatch):
    places = [each for each in os.environ["PATH"].split(os.pathsep) if not Path(each, "uvx").exists()]
    monkeypatch.setenv("PATH", os.pathsep.join(places))
    assert not shutil.which("uvx")
    got = strusky(shutil.copy(ROOT / "examples/mcp.ss", "."))  # a run writes a lock beside it
    assert got.out == "Asia/Tokyo is +9.0h from UTC\nAsia/Kolkata is +5.5h from UTC\n", got.err


def test_the_tutorials_package_does_not_exist(run):
    got = run('import brave-search from uvx://@anthropic/brave-search-mcp\n%brave-search.search "quantum computing"')
    assert got.status == 2 and got.err.count("main.ss:") == 1
    assert "there is no package @anthropic/brave-search-mcp for uvx" in got.err and "Its last words" in got.err
