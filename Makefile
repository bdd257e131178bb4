# Thin wrappers around `helix`. `make help` lists the targets and the variables.

PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALLED = $(VENV)/.installed
TESTABLE = $(INSTALLED:=-test)
PIP = $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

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

.PHONY: help install reproduce sweep-w compare prepare train measure evaluate bench test lint

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 16
	@echo
	@echo "Variables, each passed on as helix's flag of that name (COLUMN_NAMES as --columns):"
	@echo "  $(VARIABLES)"
	@echo "ARGS holds any other flags. OUT is build by default. See docs/commands.md."

install: $(INSTALLED) ## Install the project in .venv, as every other target does first

$(INSTALLED): requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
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
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(TESTABLE) ## Run ruff on all code, and mypy on the source
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

-include docker/targets.mk
