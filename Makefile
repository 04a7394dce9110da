# Every target makes the environment that it needs. All that it takes is Python 3.11 or newer.

PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
INSTALL := -m pip install --quiet --disable-pip-version-check
PYTEST := -m pytest -n auto --dist worksteal

# A corner is a Python and a LangGraph. CORNER keeps its two environments apart from the others.
CORNER ?=
LANGGRAPH ?=
CORE := .venv-core$(CORNER)
GRAPH := .venv-graph$(CORNER)
WINDOWS := .venv-windows
WINDOWS_PYTHON := $(PYTHON) tools/wine.py run $(WINDOWS)
PYTHON_OLD ?= python3.11
PYTHON_NEW ?= python3.14
LANGGRAPH_NEW := 1.3.6

.PHONY: start test lint verify test-core test-graph verify-apart corner matrix test-browser \
	test-stories test-firefox test-sandbox test-model test-postgres test-server test-wheel test-git \
	test-windows test-windows-sample mutate compare-merging kills campaign-walls campaign-service \
	model-trial bench receipt constraints

start: $(READY)
	@echo "To use the handrail command in this shell, run: . $(BIN)/activate"
	@$(BIN)/handrail start workspace

test: $(READY)
	HANDRAIL_REQUIRE_GRAPH=1 $(BIN)/python $(PYTEST)

lint: $(READY) .venv/.extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy templates/service/main.py
	$(BIN)/lint-imports

verify: $(READY)
	$(BIN)/handrail verify

# The suites apart: the core without LangGraph, the framework with nothing else.

test-core: $(CORE)/.ready
	$(CORE)/bin/python $(PYTEST)

test-graph: $(GRAPH)/.ready
	$(GRAPH)/bin/python -m unittest discover -s framework_tests -v
	$(GRAPH)/bin/python project/langgraph_migration.py

verify-apart: $(CORE)/.ready $(GRAPH)/.ready
	HANDRAIL_GRAPH_PYTHON=$(GRAPH)/bin/python $(CORE)/bin/handrail verify

corner: test-graph test-core verify-apart

matrix:
	$(MAKE) corner CORNER=-old PYTHON=$(PYTHON_OLD)
	$(MAKE) corner CORNER=-new PYTHON=$(PYTHON_NEW)
	$(MAKE) corner CORNER=-old-$(LANGGRAPH_NEW) PYTHON=$(PYTHON_OLD) LANGGRAPH=$(LANGGRAPH_NEW)
	$(MAKE) corner CORNER=-new-$(LANGGRAPH_NEW) PYTHON=$(PYTHON_NEW) LANGGRAPH=$(LANGGRAPH_NEW)

# Tests that need more: Chromium, bubblewrap, the extra `model`, Postgres, a clean environment.

test-browser: .venv/.extras
	$(BIN)/python -m pytest integration_tests/browser

test-stories: $(READY)
	$(BIN)/python -m pytest integration_tests/stories

test-firefox: .venv-firefox/.ready
	HANDRAIL_TEST_BROWSER=firefox .venv-firefox/bin/python -m pytest integration_tests/browser \
		-k 'not both_themes'

test-sandbox: $(READY)
	$(BIN)/python -m pytest integration_tests/sandbox

test-model: .venv/.extras
	$(BIN)/python -m pytest integration_tests/model

test-postgres: .venv/.extras
	$(BIN)/python -m pytest integration_tests/postgres

test-server: .venv-server/.ready
	.venv-server/bin/python -m pytest integration_tests/server

test-wheel:
	$(PYTHON) tools/try_install.py wheel

test-git:
	$(PYTHON) tools/try_install.py git

# Windows CPython under Wine. docs/testing.md says what to install.

test-windows: $(WINDOWS)/.ready
	HANDRAIL_REQUIRE_GRAPH=1 $(WINDOWS_PYTHON) $(PYTEST)
	$(WINDOWS_PYTHON) -m pytest integration_tests/windows

test-windows-sample: $(WINDOWS)/.ready
	$(WINDOWS_PYTHON) -m pytest integration_tests/windows/test_sample.py

# Long campaigns.

mutate: $(READY)
	$(BIN)/python tools/mutate.py

compare-merging: $(READY)
	$(BIN)/python tools/compare_merging.py

kills: $(READY)
	$(BIN)/python tools/kill_desk.py

campaign-walls: $(READY)
	$(BIN)/python tools/walls_campaign.py

campaign-service: .venv/.extras
	$(BIN)/python tools/service_campaign.py

model-trial: .venv/.extras
	$(BIN)/python tools/model_trial.py $(MODEL) $(URL)

bench: $(READY) .venv-otter/.ready
	$(BIN)/python benchmarks/run.py --otter .venv-otter/bin/python

# Files that record versions.

receipt: $(GRAPH)/.ready
	$(GRAPH)/bin/python tools/receipt.py > resolved-receipt.txt

constraints:
	$(PYTHON) -m venv --clear .venv-pins
	.venv-pins/bin/python $(INSTALL) -r requirements-graph.txt langchain-ollama \
		'.[graph,model,browser,postgres,service,dev]'
	.venv-pins/bin/python -m pip freeze --exclude handrail > constraints.txt
	rm -r .venv-pins

# Environments.

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) -c constraints.txt -e '.[graph,dev]'
	touch $@

.venv/.extras: $(READY)
	$(BIN)/python $(INSTALL) -c constraints.txt langchain-ollama -e '.[model,browser,postgres,service]'
	touch $@

$(CORE)/.ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv --clear $(CORE)
	$(CORE)/bin/python $(INSTALL) -c constraints.txt -e '.[dev]'
	touch $@

$(GRAPH)/.ready: requirements-graph.txt constraints.txt
	$(PYTHON) -m venv --clear $(GRAPH)
	$(GRAPH)/bin/python $(INSTALL) -c constraints.txt -r requirements-graph.txt
	$(if $(LANGGRAPH),$(GRAPH)/bin/python $(INSTALL) langgraph==$(LANGGRAPH))
	touch $@

# The LangGraph server asks for versions of its own, so it stays out of the pinned environment.
.venv-server/.ready: templates/agent/requirements.txt
	$(PYTHON) -m venv --clear .venv-server
	.venv-server/bin/python $(INSTALL) -r $< 'langgraph-cli[inmem]==0.4.40' pytest -e .
	touch $@

# The pinned Playwright sends a command that Debian's Firefox lacks.
.venv-firefox/.ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv --clear .venv-firefox
	.venv-firefox/bin/python $(INSTALL) -c constraints.txt -e '.[graph,postgres,service,dev]'
	.venv-firefox/bin/python $(INSTALL) playwright==1.58.0
	touch $@

$(WINDOWS)/.ready: pyproject.toml constraints.txt tools/wine.py
	$(PYTHON) tools/wine.py build $(WINDOWS)
	touch $@

.venv-otter/.ready:
	$(PYTHON) -m venv --clear .venv-otter
	.venv-otter/bin/python $(INSTALL) otter-grader ipykernel
	touch $@
