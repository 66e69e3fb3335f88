PYTHON ?= python3
PAPERS ?=
QUERY ?= $(if $(PAPERS),what are the main findings,how does salt change the glow of moss)
# The samples get a corpus of their own, so that they never mix with real papers.
CORPUS ?= $(if $(PAPERS),corpus,demo/corpus)
# Through the environment, so that no character in them means anything to the shell.
export PAPERS QUERY CORPUS

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint docs

demo: .venv/.installed
ifeq ($(PAPERS),)
	$(BIN)/python examples/make_samples.py demo/papers
	$(BIN)/pincite build demo/papers --corpus "$$CORPUS"
else
	$(BIN)/pincite build "$$PAPERS" --corpus "$$CORPUS"
endif
	$(BIN)/pincite search "$$QUERY" -k 3 --corpus "$$CORPUS"
	@echo "Next: $(BIN)/pincite search 'your question' --corpus $$CORPUS"

test: .venv/.installed-dev
	$(BIN)/python -m compileall -q pincite
	$(BIN)/python -m pytest --numprocesses 3 --dist loadfile

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.installed
	$(BIN)/python docs/generate.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "pincite needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing pincite into .venv. The first time takes a few minutes."
	$(INSTALL) .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	@touch $@ .venv/.installed
