PYTHON ?= python3
BIN := .venv/bin

.PHONY: verify lint quick test deep spec bench mutants

# The main job: prove the theorems.
verify: .venv/with-base
	$(BIN)/spoons verify

lint: .venv/with-test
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
deep: .venv/with-test
	rm -rf build/smtlib
	$(BIN)/spoons verify --smtlib build/smtlib
	$(BIN)/python -m tests.second_opinion build/smtlib

# Write the schemas, the vectors and the tables in docs/proofs.md anew.
spec: .venv/with-test
	$(BIN)/python -m tests.spec_files
	$(BIN)/python -m tests.evidence

bench: .venv/with-test .venv/with-bench
	$(BIN)/python -m tests.benchmarks

mutants: .venv/with-test .venv/with-mutants
	$(BIN)/python -m tests.mutants

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable '.$(if $(filter base,$*),,[$*])'
	@touch $@
