# Thin wrappers around `helix`. `make help` lists the targets and the variables.

PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALLED = $(VENV)/.installed
TESTABLE = $(INSTALLED:=-test)
PIP = $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

# The Pythons for which requirements.txt resolves, as in pyproject.toml.
SUPPORTED = (3, 11) <= sys.version_info[:2] <= (3, 14)
UNSUPPORTED = "This project needs Python 3.11 to 3.14, and PYTHON is %d.%d. Name another, as in: make PYTHON=python3.11"
# Not empty if VENV runs a supported Python, the one that it was made for, and has pip.
USABLE := $(shell $(BIN)/python -c 'import pip, sys; made = open(sys.prefix + "/pyvenv.cfg").read(); \
	print("yes" if $(SUPPORTED) and " = %d.%d" % sys.version_info[:2] in made else "")' 2>/dev/null)

# $(call flag,NAME,--name) passes a variable on if it is set. The shell reads it from the environment, so it stays text.
VARIABLES = PRESET DATA TARGET_DATA LANGUAGES COLUMN_NAMES TREEBANKS RUNS OUT SEEDS JOBS DEVICE FIGURE
$(foreach name,$(VARIABLES),$(eval override $(name) := $$(value $(name))))
export $(VARIABLES)
flag = $(if $($(1)),$(2) "$$$(1)")
CORPUS = $(call flag,DATA,--data) $(call flag,TARGET_DATA,--target-data) $(call flag,LANGUAGES,--languages) \
	$(call flag,COLUMN_NAMES,--columns)
COMMON = $(call flag,PRESET,--preset) $(CORPUS) $(call flag,RUNS,--runs) $(call flag,DEVICE,--device)
MEASURE = $(COMMON) $(call flag,TREEBANKS,--treebanks) $(call flag,OUT,--out)
SWEEP = $(COMMON) $(call flag,OUT,--out) $(call flag,SEEDS,--seeds) $(call flag,JOBS,--jobs)

.PHONY: help install reproduce sweep-w compare prepare train measure evaluate bench test lint unusable

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 16
	@echo
	@echo "Variables, each passed on as helix's flag of that name (COLUMN_NAMES as --columns):"
	@echo "  $(VARIABLES)"
	@echo "ARGS holds any other flags. OUT is build by default. See docs/commands.md."
	@echo "PYTHON makes .venv, and is python3 by default. It must be 3.11 to 3.14."

install: $(INSTALLED) ## Install the project in .venv, as every other target does first

# A usable VENV keeps its Python, unless the user names one. venv never replaces the links to an earlier Python, so
# they go first; as PYTHON may be one of them, its target runs venv. No folder is deleted.
$(INSTALLED): requirements.txt pyproject.toml $(if $(USABLE),,unusable)
ifneq ($(USABLE) $(origin PYTHON),yes file)
	@$(PYTHON) -c 'import sys; $(SUPPORTED) or sys.exit($(UNSUPPORTED) % sys.version_info[:2])'
	@test -f $(VENV)/pyvenv.cfg || test -z "$$(ls -A $(VENV) 2>/dev/null)" || \
		{ echo "$(VENV) is not a virtual environment, and is not empty. Move it, or set VENV." >&2; exit 1; }
	@python=$$($(PYTHON) -c 'import os, sys; print(os.path.realpath(sys._base_executable))') && \
		rm -f $@ $(BIN)/python $(BIN)/python3 $(BIN)/python3.[0-9] $(BIN)/python3.[0-9][0-9] && \
		echo "$$python -m venv $(VENV)" && "$$python" -m venv $(VENV)
endif
	$(PIP) .
	@touch $@

$(TESTABLE): $(INSTALLED)
	$(PIP) ".[test]"
	@touch $@

reproduce: $(INSTALLED) ## Draw every figure and write OUT/report.html; with DATA or RUNS, measure first
	@$(BIN)/helix reproduce $(MEASURE) $(call flag,FIGURE,--figure) $(ARGS)

sweep-w: $(INSTALLED) ## Train the grid of semantic weights, and draw Figure 5a
	@$(BIN)/helix sweep-w $(SWEEP) $(ARGS)

compare: $(INSTALLED) ## Train add, weighted and linear-add, and draw Figure 5b
	@$(BIN)/helix compare $(SWEEP) $(ARGS)

prepare: $(INSTALLED) ## Turn the corpus into token ids
	@$(BIN)/helix prepare $(call flag,PRESET,--preset) $(CORPUS) $(ARGS)

train: $(INSTALLED) ## Train one model
	@$(BIN)/helix train $(COMMON) $(ARGS)

measure: $(INSTALLED) ## Measure a run
	@$(BIN)/helix measure $(MEASURE) $(ARGS)

evaluate: $(INSTALLED) ## Score a run: loss, accuracy, BLEU and chrF
	@$(BIN)/helix evaluate $(COMMON) $(ARGS)

bench: $(INSTALLED) ## Time training and decoding beside the tutorial's way
	@$(BIN)/helix bench $(call flag,PRESET,--preset) $(CORPUS) $(call flag,DEVICE,--device) $(ARGS)

test: export OMP_NUM_THREADS = 1
test: $(TESTABLE) ## Run the tests
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: $(TESTABLE) ## Run ruff on all code, and mypy on the source
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

-include docker/targets.mk
