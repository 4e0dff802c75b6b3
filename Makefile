PYTHON ?= python3
PORT ?= 8725
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: install run test lint openapi

install: .venv/installed

run: install
	$(BIN)/mailtailor serve --port $(PORT)

# `make test SERVERS=1` also tests against the real programs that .ci/run installs.
# Files keep their order, because pytest would put the slowest, those with few tests, last.
test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile \
		--no-loadscope-reorder $(if $(SERVERS),--servers)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

openapi: install
	$(BIN)/python scripts/write_openapi.py > docs/openapi.json

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(PIP) --editable '.[cluster,dev]'
	touch $@
