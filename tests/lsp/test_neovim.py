"""A real Neovim, set up with the lines of the manual, edits a file and takes a quick fix."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.peers import ROOT, require

SESSION = """
local function wait_for(count)
  assert(vim.wait(600000, function() return #vim.diagnostic.get(0) == count end), "no diagnostics came")
end
local function ask(method)
  local params = vim.lsp.util.make_position_params(0, "utf-8")
  return select(2, next(vim.lsp.buf_request_sync(0, method, params, 600000))).result
end

vim.cmd.edit("apps/base/deployment.yaml")
vim.cmd("%s/envFrom/envFrm/")
wait_for(1)
local seen = { diagnostic = vim.diagnostic.get(0)[1] }
vim.fn.search("envFrm")
vim.lsp.buf.code_action({ apply = true, context = { only = { "quickfix" } } })
wait_for(0)
seen.line = vim.api.nvim_get_current_line()
vim.fn.search("name: options")
seen.definition = ask("textDocument/definition")[1].uri
vim.fn.search("replicas")
seen.hover = ask("textDocument/hover").contents.value
vim.fn.writefile({ vim.json.encode(seen) }, vim.env.SEEN)
vim.cmd("quitall!")
"""


def test_neovim_shows_a_typo_fixes_it_and_follows_a_reference(fleet, tmp_path):
    (settings,) = re.findall(r"```lua\n(.*?)```", (ROOT / "docs/editors.md").read_text(), re.DOTALL)
    (tmp_path / "init.lua").write_text(settings)
    (tmp_path / "session.lua").write_text(SESSION)
    homes = {f"XDG_{name}_HOME": str(tmp_path / name) for name in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | homes | {"PATH": path, "SEEN": str(tmp_path / "seen.json")}
    command = [
        require("nvim"),
        "--headless",
        "-n",
        "-u",
        tmp_path / "init.lua",
        "-l",
        tmp_path / "session.lua",
    ]
    done = subprocess.run(command, cwd=fleet, env=variables, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert (seen["diagnostic"]["lnum"], seen["diagnostic"]["col"], seen["diagnostic"]["source"]) == (
        16,
        8,
        "krm",
    )
    assert seen["line"].strip() == "envFrom:"
    assert seen["definition"] == (fleet / "apps/base/options.yaml").as_uri()
    assert "`3`, by `patch` at `apps/prod/scale.yaml:6`" in seen["hover"]
