"""One module for each subcommand. The first line of its docstring is its line in --help."""
