PYTHON ?= python3
DATA ?= ../shared/data
WORKERS ?= 2
BIN := .venv/bin

.PHONY: demo install caches test kafka test-cluster lint model dashboards constraints

# For example: make demo ARGS='--port 8080', or ARGS=--no-serve.
demo: .venv/.installed
	$(BIN)/tocsin demo $(ARGS)

install: .venv/.installed

# The model and the gazetteer, so that no test spends its patience on a first download.
caches: .venv/.installed-dev
	$(BIN)/python -m tests.caches

# A file stays with one worker, which then builds its fixtures once.
test: caches
	OMP_NUM_THREADS=1 $(BIN)/pytest --ignore tests/cluster --numprocesses $(WORKERS) --dist loadfile --no-loadscope-reorder

kafka: $(if $(TOCSIN_TEST_KAFKA),,build/kafka/.fetched)

# Needs redis-server, Prometheus, Docker Compose (no engine), and Java 17+ with Maven or a broker at TOCSIN_TEST_KAFKA.
test-cluster: caches kafka
	$(BIN)/pytest tests/cluster

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# About three hours on one core. It resumes if it is stopped.
model: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m tocsin.training.default $(DATA) build/model
	cp build/model/tocsin-default/* tocsin/model/default/

dashboards: .venv/.installed-dev
	$(BIN)/tocsin grafana write deploy/grafana/dashboards

# Needs uv. Pins stay as they are unless pyproject.toml rules them out.
constraints:
	uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Tocsin needs Python 3.11+: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable '.[cluster,dev,grafana]'
	touch .venv/.installed $@

build/kafka/.fetched: tests/cluster/pom.xml
	rm -rf build/kafka
	mvn --quiet --batch-mode --file $< dependency:copy-dependencies -DoutputDirectory='$(CURDIR)/build/kafka'
	touch $@
