"""One module or package for each subcommand. Its docstring's first line is its line in --help."""
