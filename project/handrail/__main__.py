"""Lets `python -m handrail` stand in for the `handrail` command."""

from handrail.cli.main import main

raise SystemExit(main())
