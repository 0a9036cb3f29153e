"""`strusky lsp` as a process, also under Neovim with the manual's own settings."""

import json
import re
import subprocess
import sys

import pytest
from support.lsp_client import Editor
from support.paths import ROOT, installed
from support.platforms import ON_WINDOWS
from support.scripted_decoder import decoder_server

STEPS = """
local found = {}
local function ask(method, row, column)
  vim.api.nvim_win_set_cursor(0, { row, column })
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  return client:request_sync("textDocument/" .. method, params, 120000, 0).result
end
local function wait_for(count)
  assert(vim.wait(120000, function() return #vim.diagnostic.get(0) == count end))
end
vim.cmd.edit("jobs/main.ss")
wait_for(1)
repeat found.hover = ask("hover", 2, 0).contents.value until not found.hover:find("is reading")
local problem = vim.diagnostic.get(0)[1]
found.marked = vim.api.nvim_buf_get_text(0, problem.lnum, problem.col, problem.end_lnum, problem.end_col, {})
found.offered = vim.tbl_map(function(each) return each.label end, ask("completion", 4, 21))
vim.api.nvim_buf_set_lines(0, 3, 4, true, { '%print   $sales # é😋' })
wait_for(0)
found.definition = ask("definition", 3, 20)
vim.lsp.buf.format({ timeout_ms = 120000 })
found.formatted = vim.api.nvim_buf_get_lines(0, 0, -1, true)
io.stdout:write(vim.json.encode(found))
"""


def test_neovim(folder, monkeypatch):
    nvim, home = installed("nvim"), folder.parent
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / "nvim"))
    (folder / "jobs").mkdir()
    (folder / "sales.csv").write_text("region,amount\nNorth,1\nSouth,2\n")
    (folder / "jobs/lib.ss").write_text("# mine\ndef twice $n:\n  return $n * 2\nend\n")
    program = 'import lib from ./lib.ss\nopen sales.csv\n%print ["😋", (%lib.twice 2)]\n  %prnt ["é😋", $sales]  # no\n'
    (folder / "jobs/main.ss").write_text(program, encoding="utf-8")
    [settings] = re.findall(r"```lua\n(.*?)```", (ROOT / "docs/editors.md").read_text("utf-8"), re.DOTALL)
    settings = settings.replace('"strusky", "lsp"', f'[[{sys.executable}]], "-m", "ss", "lsp"')
    (home / "steps.lua").write_text(settings + STEPS, encoding="utf-8")
    with decoder_server({"open sales.csv": 'sales = read_table("sales.csv")'}) as server:
        (home / "config").mkdir()
        (home / "config/config.toml").write_text(server.config)
        done = subprocess.run([nvim, "--headless", "--clean", "-n", "-l", home / "steps.lua"], capture_output=True)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert found["marked"] == ['%prnt ["é😋", $sales]']
    assert found["offered"] == ["$sales"]
    assert found["definition"]["uri"].endswith("/jobs/lib.ss") and found["definition"]["range"]["start"]["line"] == 1
    assert "2 rows, with region and amount." in found["hover"]
    assert found["formatted"][1::2] == ['$sales = %read_table "sales.csv"', "%print $sales  # é😋"]


@pytest.mark.parametrize("ending", ["exit", *["signal"] * (not ON_WINDOWS)])
def test_the_process_ends_when_told_to(spawn, folder, ending):
    process = spawn("lsp", "--stdio", stdin=subprocess.PIPE)
    editor = Editor(process.stdin.buffer, process.stdout.buffer)
    assert editor.start(folder)["serverInfo"]["name"] == "strusky"
    editor.type('%print "hello"')
    assert "hello" in editor.hover(0)
    if ending == "exit":
        editor.send("shutdown")()
        editor.tell("exit")
    else:
        process.terminate()
    assert (process.wait(), process.stderr.read()) == ((0, "") if ending == "exit" else (130, "Interrupted.\n"))


def test_without_the_extra_it_says_how_to_install_it(strusky, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    done = strusky("lsp")
    assert (done.status, done.out) == (1, "") and '".[lsp]"' in done.err
