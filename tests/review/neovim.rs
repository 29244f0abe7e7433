//! The language server in Neovim, without a screen, set up by the lines that the manual gives.

use crate::repository::{Repository, Run};

const SESSION: &str = r#"
vim.cmd.edit('base/deployment.yaml')
local function await(holds) assert(vim.wait(60000, holds, 10), 'Neovim has waited in vain') end
await(function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)

vim.api.nvim_buf_set_lines(0, 5, 6, true, { '  replicsa: 1 # 🦀' })
await(function() return #vim.diagnostic.get(0) == 1 end)
local found = vim.diagnostic.get(0)[1]
print(found.code, found.lnum, found.col, found.end_col)

vim.api.nvim_win_set_cursor(0, { 6, 3 })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
await(function() return #vim.diagnostic.get(0) == 0 end)
print(vim.api.nvim_get_current_line())

local position = vim.lsp.util.make_position_params(0, 'utf-16')
local _, hover = next(vim.lsp.buf_request_sync(0, 'textDocument/hover', position, 60000))
print(hover.result.contents.value)

vim.api.nvim_win_set_cursor(0, { 17, 24 })
vim.lsp.buf.definition()
await(function() return vim.fn.expand('%:t') == 'kustomization.yaml' end)
print('at', vim.api.nvim_get_current_line())

vim.lsp.buf.code_action({ apply = true, context = { only = { 'source' }, diagnostics = {} } })
await(function() return vim.fn.bufnr('rendered.yaml') > 0 end)
print('shown')
"#;

#[test]
fn neovim_shows_a_finding_fixes_it_and_follows_a_name() {
    let manual = include_str!("../../docs/editors.md");
    let settings = manual.split("```lua\n").nth(1).unwrap().split("```").next().unwrap();
    let repository = Repository::shop();
    repository.write("../session.lua", &format!("vim.cmd('filetype on')\n{settings}{SESSION}"));
    let own = std::path::Path::new(env!("CARGO_BIN_EXE_krender")).with_file_name("");
    let path = std::env::join_paths([own].into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())));
    let mut neovim = repository.command("nvim");
    neovim.args(["--clean", "-n", "--headless", "-l", "../session.lua"]).env("PATH", path.unwrap());
    let run = Run::of(neovim.env("XDG_STATE_HOME", repository.top.with_file_name("state"))).exits(0);
    run.says("unknown-field 5 2 10")
        .says("  replicas: 1 # 🦀")
        .says("in overlays/staging")
        .says("at   - name: settings")
        .says("shown");
    assert_eq!(repository.git("status --porcelain").stdout, "");
}
