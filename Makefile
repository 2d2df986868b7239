PYTHON ?= python3
BIN := .venv/bin
POLYEV := $(BIN)/polyev
SOURCE := $(shell find polyev -name '*.py' -o -name '*.html')

.PHONY: demo test lint figures report data bench simulate pictures transcripts clean
.DELETE_ON_ERROR:

demo: .venv/.installed
	$(POLYEV) loglik data/INPUT.mat
	@echo
	$(POLYEV) evidence data/INPUT.mat -N 500

test: .venv/.test
	$(BIN)/python -m pytest -q

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

PICTURES := INPUT-loglik INPUT-evidence quadratic-predictive messy-evidence standards-calibrate \
	trend-predictive sales-evidence sales-predictive assay-evidence

figures: $(PICTURES:%=figures/%.png)

figures/%-loglik.png: data/%.mat $(SOURCE) .venv/.installed
	$(POLYEV) loglik $< --plot $@

figures/%-evidence.png: data/%.mat $(SOURCE) .venv/.installed
	$(POLYEV) evidence $< -N 500 --plot $@

figures/quadratic-predictive.png: data/quadratic.csv $(SOURCE) .venv/.installed
	$(POLYEV) predictive $< --degree 2 --alpha 0.001 --sigma 5 --grid -7 7 141 --plot $@

figures/%-evidence.png: data/%.csv $(SOURCE) .venv/.installed
	$(POLYEV) evidence $< --plot $@

figures/standards-calibrate.png: data/standards.csv data/unknowns.csv $(SOURCE) .venv/.installed
	$(POLYEV) calibrate $< data/unknowns.csv --sample sample --plot $@

figures/trend-predictive.png: data/trend.csv $(SOURCE) .venv/.installed
	$(POLYEV) predictive $< --at 2030 --plot $@

figures/sales-predictive.png: data/sales.csv $(SOURCE) .venv/.installed
	$(POLYEV) predictive $< --ahead 12 --plot $@

report: .venv/.installed
	$(POLYEV) report data/INPUT.mat -N 500

data: .venv/.installed
	$(BIN)/python data/make_data.py

# The figures that the README and the docs show.
pictures: figures
	cp $(PICTURES:%=figures/%.png) docs/images/

# The output that they quote.
transcripts: .venv/.test
	$(BIN)/python tests/rewrite_docs.py

bench: .venv/.bench
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/api_speed.py
	$(BIN)/python benchmarks/loading.py
	$(BIN)/python benchmarks/real_data.py

simulate: .venv/.installed
	$(BIN)/python benchmarks/noise.py
	$(BIN)/python benchmarks/selection.py
	$(BIN)/python benchmarks/intervals.py

clean:
	rm -rf figures INPUT-report

.venv/.installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.test .venv/.lint .venv/.bench: .venv/.%: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
