"""Prints what the Python that runs it holds. `make receipt` keeps that as resolved-receipt.txt."""

import platform
from importlib.metadata import distributions

print("# A record of one environment that was built from requirements-graph.txt.")
print("# It is a record, not a lock file: nothing installs from it. `make receipt` writes it.")
print(f"# Python: {platform.python_implementation()} {platform.python_version()}")
print(f"# Platform: {platform.system()} {platform.machine()}")
for line in sorted(f"{each.name.lower()}=={each.version}" for each in distributions()):
    print(line)
