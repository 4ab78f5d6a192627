-- Uses the server as a Neovim user would, and prints what it saw as JSON.
local function wait(what, condition)
  assert(vim.wait(120000, condition, 20), "timed out waiting for " .. what)
end

local function find(rule)
  return vim.iter(vim.diagnostic.get(0)):find(function(found) return found.code == rule end)
end

local function go_to(file, rule)
  vim.cmd.edit(file)
  wait(rule, function() return find(rule) ~= nil end)
  vim.api.nvim_win_set_cursor(0, { find(rule).lnum + 1, find(rule).col })
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
end

local seen = {}

go_to("report.py", "bucket-count-mismatch")
-- Until the other files are indexed, the hint ends in a question mark.
wait("hints", function()
  seen.hints = vim.tbl_map(function(hint) return hint.inlay_hint.label end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
  return #seen.hints > 0 and not vim.endswith(seen.hints[1], "?")
end)
vim.lsp.buf.hover()
wait("the hover", function() return vim.b.lsp_floating_preview ~= nil end)
seen.hover = text(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview))

go_to("export.py", "bucket-by-path-write")
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait("the fix", function() return find("bucket-by-path-write") == nil end)
seen.fixed = text(0)

io.write(vim.json.encode(seen))
