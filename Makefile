PYTHON ?= python3
BIN := .venv/bin
DENO := DENO_NO_UPDATE_CHECK=1 ../$(BIN)/deno --quiet
# A file's tests stay in one process, since they share fitted results.
PARALLEL ?= --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: run quick test lint types style bench screenshots

run: .venv/.runtime
	$(BIN)/bedside $(ARGS)

quick: lint
	$(BIN)/pytest $(PARALLEL) -m "not slow" $(ARGS)

test: lint
	$(BIN)/pytest $(PARALLEL) $(ARGS)

lint: .venv/.development
	$(MAKE) --jobs 2 --no-print-directory types style

types: .venv/.development
	$(BIN)/mypy

style: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo --no-cache
	cd assets && $(DENO) lint && $(DENO) fmt --check && $(DENO) check

bench: .venv/.development
	$(BIN)/python -m benchmarks $(ARGS)

screenshots: .venv/.development
	$(BIN)/python -m benchmarks.screenshots

.venv/.runtime: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.development: .venv/.runtime $(wildcard requirements-*.txt)
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@
