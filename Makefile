PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SHIPPED := torch torch_cuda tensorflow
PRESETS ?= aten libtorch occt
OCCT_PACKAGES := $(patsubst %,libocct-%-dev,foundation modeling-data modeling-algorithms visualization)

.PHONY: demo test sanitized large matrix lint generated golden check bench

demo: $(VENV)/.has-bindsmith
	$(BIN)/bindsmith build examples/demo/stats.yaml --out build/demo
	PYTHONPATH=build/demo $(BIN)/python examples/demo/use.py

test: $(VENV)/.has-tests
	$(BIN)/pytest --numprocesses auto --dist loadfile --ignore-glob '*_sanitized.py'

# Many of those tests again, with their modules built under ASan and UBSan.
sanitized: $(VENV)/.has-tests
	$(BIN)/pytest --numprocesses auto $(shell find tests -name '*_sanitized.py')

# The presets that take minutes to build, or those named: make large PRESETS="aten occt"
large: $(VENV)/.has-tests
	$(if $(filter occt,$(PRESETS)),.ci/install-apt-packages $(OCCT_PACKAGES))
	$(BIN)/pytest $(PRESETS:%=tests/large/test_%.py)

# Every row, or those named: make matrix ROWS="g++-13 python-3.15"
matrix: $(VENV)/.has-tests
	$(BIN)/python tests/runtime/matrix.py $(ROWS)

lint: $(VENV)/.has-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

generated: $(VENV)/.has-tests
	$(BIN)/bindsmith generate $(SHIPPED)
	$(BIN)/bindsmith schema > docs/preset.schema.json
	$(BIN)/bindsmith schema --format markdown > docs/preset-reference.md

golden: $(VENV)/.has-tests
	REFRESH_GOLDEN=1 $(BIN)/pytest --quiet tests/golden

check: $(VENV)/.has-tests
	$(BIN)/bindsmith check $(SHIPPED)

bench: $(VENV)/.has-benchmarks
	.ci/install-apt-packages $(OCCT_PACKAGES)
	$(BIN)/python benchmarks/run.py $(SUITES)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-bindsmith: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# TensorFlow's dependencies include a libclang that would overwrite libclang-ng; only its headers and library are used.
$(VENV)/.has-tests: $(VENV)/.has-bindsmith .ci/apt-packages.txt
	.ci/install-apt-packages
	$(BIN)/python -m pip install --quiet --editable '.[test]' torch==2.13.0
	$(BIN)/python -m pip install --quiet --no-deps tensorflow-cpu==2.22.1
	touch $@

$(VENV)/.has-benchmarks: $(VENV)/.has-tests
	$(BIN)/python -m pip install --quiet --editable '.[bench]'
	touch $@
