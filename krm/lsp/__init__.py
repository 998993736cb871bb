"""`krm lsp`: a language server that shows what `check` and `explain` know. It has no rule of its own."""
