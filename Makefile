PYTHON ?= python3
BIN := .venv/bin
# Modules are compiled once, when they are first imported, which most never are.
PIP_INSTALL := $(BIN)/python -m pip install --quiet --no-compile
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint docs setup programs

demo: .venv/.installed
	$(BIN)/zedbot demo

test: setup
	$(BIN)/pytest -n auto --dist worksteal

setup:
	@$(MAKE) --no-print-directory --jobs 2 programs .venv/.installed-dev
	@$(MAKE) --no-print-directory node_modules/.installed

docs: .venv/.installed
	$(BIN)/python -m zedbot_scrapy.cli.reference > docs/commands.md

programs:
	@.ci/install

lint: .venv/.installed-dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/biome ci --error-on-warnings --colors=off
	node_modules/.bin/tsc

node_modules/.installed: package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: setup.cfg setup.py | $(BIN)/python
	$(PIP_INSTALL) -e .
	touch $@

.venv/.installed-dev: setup.cfg setup.py | $(BIN)/python
	$(PIP_INSTALL) -e ".[dev]"
	touch $@
