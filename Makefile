PYTHON ?= python3
BIN := .venv/bin
# Tests open real windows, so on Linux they get a screen of their own.
SCREEN := $(if $(filter Linux,$(shell uname)),xvfb-run -a -s "-screen 0 1366x768x24")

.PHONY: run test lint

run: .venv/installed
	$(BIN)/locate-studio $(ARGS)

test: .venv/installed-dev
	$(SCREEN) $(BIN)/python -m pytest $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml scripts/system_packages.sh
	sh scripts/system_packages.sh
	$(PYTHON) -m venv .venv
	@echo 'Installing. The first time, PyTorch makes this a download of some gigabytes.'
	$(BIN)/python -m pip install --quiet --editable '.[smpl]'
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[smpl,dev]'
	touch $@
