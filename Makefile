PYTHON ?= python3
BIN := .venv/bin
DATA ?= $(BQR_DATA_DIR)

.PHONY: run test lint bench gpu reproduce

run: .venv/.app
	$(BIN)/bqr app $(ARGS)

test: .venv/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench
	$(BIN)/python -m benchmarks --data "$(DATA)" $(ARGS)

reproduce: .venv/.bench
	$(BIN)/python -m benchmarks.reproduce --data "$(DATA)" $(ARGS)

# Needs no .venv: any Python with torch, pandas, scikit-learn and pytest will do.
gpu:
	$(PYTHON) -m pytest tests/gpu
	$(PYTHON) -m benchmarks.gpu

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: requirements.txt constraints.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install -c constraints.txt -e ".[pretrained]"
	touch $@

.venv/.dev .venv/.bench: .venv/.%: requirements.txt constraints.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install -c constraints.txt -e ".[$*]"
	touch $@ .venv/.app
