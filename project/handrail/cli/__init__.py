"""The `handrail` command. Each file in commands/ is one subcommand."""
