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
	$(BIN)/python -m compileall -q gricean spec oracle impl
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
	PATH="$(CURDIR)/node_modules/.bin:$$PATH" $(BIN)/python -m pytest -q -m peers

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

.venv-peers/.installed: benchmarks/engines/requirements.txt
	$(PEER_PYTHON) -m venv .venv-peers
	$(subst .venv,.venv-peers,$(BIN))/python -m pip install --quiet -r $<
	touch $@

# Every figure of docs/performance.md. Needs Python 3.12 for memo and JAX, Node.js for WebPPL, and a quiet machine.
bench: $(READY) .venv-peers/.installed node_modules/.bin/webppl
	$(BIN)/python -m pip install --quiet z3-solver cvc5
	$(BIN)/python benchmarks/engines/compare.py standard
	$(BIN)/python benchmarks/engines/compare.py other
	$(BIN)/python benchmarks/models.py
	$(BIN)/python benchmarks/models.py --front-ends
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/growth.py
	$(BIN)/python benchmarks/webppl.py --webppl node_modules/.bin/webppl
	$(BIN)/python benchmarks/prover.py
	$(BIN)/python benchmarks/solvers.py
	$(BIN)/python benchmarks/commands.py
	$(BIN)/python benchmarks/mistakes.py
	$(BIN)/python benchmarks/fitting.py

mutants: $(READY)
	$(BIN)/python -m pip install --quiet --editable '.[dev,mutation]'
	$(BIN)/python tools/mutation $(ARGS)
