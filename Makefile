PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
INSPECT := .venv/inspect/.ready
LAB_SETTINGS := .venv/share/jupyter/lab/settings
PYTEST := PYTHONHASHSEED=0 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist loadgroup
EXAMPLES := $(notdir $(wildcard parameters/*))

.PHONY: report test test-full compiled lab bench calibration reference

report: $(READY)
	for name in $(EXAMPLES); do $(BIN)/sapkit report parameters/$$name/plan.yaml -o reports/$$name || exit; done
	cp reports/documentation-experiment/report.pdf reports/documentation-experiment.pdf

test: compiled
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(PYTEST)

# Needs chromium, pdflatex with booktabs, git and the package index.
test-full: compiled $(INSPECT)
	$(PYTEST) -m full

# Where Python may not save bytecode itself, each process that a test starts would compile the package again.
compiled: $(READY)
	$(BIN)/python -m compileall -q sapkit

lab: $(READY)
	$(BIN)/pip install -q -c requirements.txt -e '.[jupyter]'
	mkdir -p $(LAB_SETTINGS)
	echo '{"@jupyterlab/docmanager-extension:plugin": {"defaultViewers": {"python": "Jupytext Notebook"}}}' \
		> $(LAB_SETTINGS)/overrides.json
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter lab notebooks

# Needs quarto, and Rscript with coin and rpact.
bench: $(READY)
	$(BIN)/python -m benchmarks

calibration: $(READY)
	$(BIN)/python -m benchmarks.calibration $(TABLES)

reference: $(READY)
	$(BIN)/python docs/generate.py

# Inspect AI writes logs for the full tests. It has an environment of its own, as its pins conflict with ours.
$(INSPECT): | $(READY)
	$(BIN)/python -m venv $(@D)
	$(@D)/bin/pip install -q 'inspect-ai>=0.3.299'
	touch $@

$(READY): requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.txt
	$(BIN)/pip install -q --no-deps -e .
	touch $@
