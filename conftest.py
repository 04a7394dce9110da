"""Both suites run with sockets blocked and tracing off. The framework suite is optional."""

from importlib.util import find_spec

from handrail.runner.guard import block_sockets, tracing_off

block_sockets()
tracing_off()

collect_ignore_glob = [] if find_spec("langgraph") else ["framework_tests/*"]
