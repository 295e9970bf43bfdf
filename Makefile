PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: verify lint quick test deep spec bench mutants

# The main job: prove the theorems.
verify: $(VENV)/with-base
	$(BIN)/spoons verify

lint: $(VENV)/with-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 proofs/spoons_verify/conformance/port
	$(BIN)/lint-imports --no-logo

# The inner loop.
quick: lint
	$(BIN)/pytest -q -n auto --dist loadgroup -m "not slow"

# Coverage slows everything down, and the engine's own tests must reach all of it anyway.
test: lint
	$(BIN)/pytest -q tests/spoons --cov
	$(BIN)/pytest -q -n auto --dist loadgroup --ignore tests/spoons

# The theorems, and then cvc5's opinion of every obligation.
deep: $(VENV)/with-test
	rm -rf build/smtlib
	$(BIN)/spoons verify --deep --smtlib build/smtlib
	$(BIN)/python -m tests.second_opinion build/smtlib

# Write the schemas, the vectors and the tables in docs/proofs.md anew.
spec: $(VENV)/with-test
	$(BIN)/python -m tests.spec_files
	$(BIN)/python -m tests.evidence

bench: $(VENV)/with-test $(VENV)/with-bench
	$(BIN)/python -m tests.benchmarks

mutants: $(VENV)/with-test $(VENV)/with-mutants
	$(BIN)/python -m tests.mutants

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable '.$(if $(filter base,$*),,[$*])'
	@touch $@
