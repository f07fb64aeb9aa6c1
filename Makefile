PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
TFX_ROOT ?= $(HOME)/.cache/geoglot-tfx-root

.PHONY: install demo test test-tfx browser lint

install: $(INSTALLED)

demo: $(INSTALLED)
	$(BIN)/geoglot demo

test: $(INSTALLED) browser
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# The TFX pipeline, for real, in a Debian 13 root. docs/serving.md says what that needs.
test-tfx:
	scripts/with_tfx.sh "$(TFX_ROOT)" pytest tests/tfx_config/on_local_dag_runner.py

# The page and the report are tested in Chromium. As root on Debian, as in CI, this installs it.
# Elsewhere those tests use the Chromium or Chrome that they find, and are skipped without one.
browser:
	@if ! command -v chromium >/dev/null && [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release; \
	then apt-get update -qq && apt-get install -qq --no-install-recommends chromium; fi

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# pip compiles bytecode as it installs. Without that, importing TensorFlow takes three times as long.
$(INSTALLED): pyproject.toml requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable ".[dev]"
	touch $@
