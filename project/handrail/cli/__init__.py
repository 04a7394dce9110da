"""The `handrail` command: arguments and display. Each subcommand is in commands/."""
