-- For Neovim 0.11 or later. Put this file in ~/.config/nvim/plugin/.
-- luacheck: read globals vim
vim.filetype.add({ extension = { d = "dino" } })
vim.lsp.config("dino", { cmd = { "dino", "--lsp" }, filetypes = { "dino" }, root_markers = { ".git" } })
vim.lsp.enable("dino")
