PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench setup

run: setup
	$(BIN)/msviewer --sample

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python benchmarks/open_folder.py

setup: .venv/installed
	@sh packaging/qt-libraries.sh

.venv/installed: pyproject.toml constraints.txt
	PYTHON="$(PYTHON)" sh packaging/make-venv.sh
	touch $@
