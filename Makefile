# Each target makes .venv on first use, and needs only Python 3.11 or later.
PYTHON ?= python3
PYTHONS ?= python3.11 python3.12 python3.13
PEER_PYTHON ?= python3.12
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := .venv/.installed

.PHONY: demo test test-peers test-browser test-install lint bench mutants

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

demo: $(READY)
	$(BIN)/gricean exact apples-joint 'L1(state | utterance=some)'
	$(BIN)/gricean exact apples-joint 'L1(state | utterance=some)' --free base_rate
	$(BIN)/gricean check apples-joint --results tests/data/reference/apples-joint.json
	$(BIN)/gricean check apples-knowledge --results tests/data/reference/apples-knowledge.json
	$(BIN)/gricean check qing-franke --results tests/data/reference/qing-franke.json
	$(BIN)/gricean prove

test: $(READY)
	$(BIN)/python -m pytest -q -n auto

node_modules/.bin/webppl:
	npm install --no-save --no-package-lock --no-audit --no-fund --prefix . webppl@0.9.15

# Needs Node.js and R.
test-peers: $(READY) node_modules/.bin/webppl
	$(BIN)/python -m pytest -q -m peers

# Needs Chromium.
test-browser: $(READY)
	$(BIN)/python -m pytest -q -m browser

test-install: $(READY)
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/python tools/installs.py $(PYTHONS)
	$(BIN)/python tools/installs.py --lowest $(firstword $(PYTHONS))

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

mutants: $(READY)
	$(BIN)/python -m pip install --quiet --editable '.[dev,mutation]'
	$(BIN)/python tools/mutation $(ARGS)
