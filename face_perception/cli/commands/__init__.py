"""Each command's arguments. Its work is imported only when it runs, so `--help` is quick."""
