# Every target does its own set-up. Pass options as in: make run ARGS="05 --profile sample"
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet
TORCH := $(shell grep '^torch==' requirements.txt)

SITE ?= _build/html

.PHONY: run book live lab bench test colab lint pins corpora files publish

run: .venv/ready
	$(BIN)/colorless run $(ARGS)

book: .venv/ready
	$(BIN)/jupyter-book build . -nW --keep-going

# Adds the front page's model to a built book. It needs npm, and downloads bert-base-cased.
live: .venv/ready-live
	$(BIN)/python -m helpers.machinery.browser.site "$(SITE)"

lab: .venv/ready
	$(BIN)/colorless lab notebooks

bench: .venv/ready
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ARGS)

test: .venv/ready-dev
	$(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder $(ARGS)

# The tests without a browser, and the sample's chapters, beside the versions that Colab has.
colab:
	test -x .venv-colab/bin/python || $(PYTHON) -m venv .venv-colab
	.venv-colab/bin/python -m pip install --quiet -r tests/colab/versions.txt -e . conllu hypothesis pytest udtools
	.venv-colab/bin/pytest -m "not slow" tests/anomaly tests/behaviour tests/corpus tests/probing tests/prompting
	.venv-colab/bin/colorless run --profile sample --out runs/colab

lint: .venv/ready-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The pins must have wheels for the oldest and the newest Python that the README names.
pins: .venv/ready-dev
	for version in 3.11.0 3.14.2; do \
		$(BIN)/uv pip compile --quiet --only-binary :all: --python-version $$version \
			requirements.txt requirements-live.txt requirements-dev.txt > /dev/null || exit 1; \
	done

# Fills ../shared/corpora, which the tests on real corpora read.
corpora: .venv/ready
	COLORLESS_CACHE=../shared $(BIN)/python -c \
		'from helpers.library.corpus.download import fetch_all; fetch_all("")'

# Rewrites data/files.txt, which says what the wheel and the site's archive hold. `git add` first.
files: .venv/ready
	test ! -e .git || $(BIN)/python book/publish.py

publish: .venv/ready
	$(BIN)/colorless run --profile paper --out runs/paper $(ARGS)
	$(BIN)/python book/publish.py runs/paper
	$(MAKE) files

.venv/ready: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed; try make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
ifeq ($(shell uname -s)$(shell command -v nvidia-smi),Linux)
	@# With no NVIDIA card, torch's CPU build saves gigabytes. Failing that, the next step takes the usual one.
	$(PIP) $(TORCH)+cpu 2> /dev/null \
		|| { $(PIP) uv && $(BIN)/uv pip install --quiet --python $(BIN)/python --torch-backend cpu $(TORCH); } \
		|| echo "The CPU build of torch could not be had."
endif
	$(PIP) -r requirements.txt -e .
	@# `git diff` then leaves out a notebook's outputs.
	-test ! -e .git || git config diff.notebook.textconv "sed '/^   .outputs.: \[$$/,/^   \]/d; /^   .execution_count.:/d'"
	touch $@

.venv/ready-live: .venv/ready requirements-live.txt
	$(PIP) -r requirements-live.txt
	touch $@

# The browser tests use a Chromium on PATH, else Playwright's own, and skip if neither can be had.
# Those of the live model also need npm.
.venv/ready-dev: .venv/ready-live requirements-dev.txt
	$(PIP) -r requirements-dev.txt
	-command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| { test "$$(id -u)" = 0 && apt-get update -qq && apt-get install -y -qq chromium; } \
		|| $(BIN)/playwright install chromium
	-command -v npm || { test "$$(id -u)" = 0 && apt-get update -qq && apt-get install -y -qq npm; }
	touch $@
