# `make start` and `make test` do all their own set-up. They need only Python 3.11 or newer.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: start test test-core test-graph lint verify receipt constraints

start: $(READY)
	@echo "To use the handrail command in this shell, run: . $(BIN)/activate"
	@$(BIN)/handrail start workspace

test: $(READY)
	HANDRAIL_REQUIRE_GRAPH=1 $(BIN)/pytest -n auto --dist worksteal

# The core suite in an environment that has no LangGraph.
test-core:
	$(PYTHON) -m venv .venv-core
	.venv-core/bin/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	.venv-core/bin/pytest -n auto --dist worksteal

# The framework suite and the demo in an environment that has nothing but LangGraph.
test-graph: .venv-graph/.ready
	.venv-graph/bin/python -m unittest discover -s framework_tests -v
	.venv-graph/bin/python project/langgraph_migration.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

verify: $(READY)
	$(BIN)/handrail verify

receipt: .venv-graph/.ready
	.venv-graph/bin/python tools/receipt.py > resolved-receipt.txt

# Pins the newest versions that fit. Run it to upgrade, or after adding a dependency.
constraints:
	$(PYTHON) -m venv --clear .venv-pins
	.venv-pins/bin/python -m pip install --quiet -r requirements-graph.txt '.[graph,dev]'
	.venv-pins/bin/python -m pip freeze --exclude handrail > constraints.txt
	rm -r .venv-pins

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[graph,dev]'
	touch $@

.venv-graph/.ready: requirements-graph.txt constraints.txt
	$(PYTHON) -m venv --clear .venv-graph
	.venv-graph/bin/python -m pip install --quiet -c constraints.txt -r requirements-graph.txt
	touch $@
