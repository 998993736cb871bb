# Every target sets up what it needs in .venv.
PYTHON ?= python3
PYTEST_FLAGS ?=

# For `make images`; docs/containers.md has the defaults.
PREFIX ?=
TAG ?=
BASE_IMAGE ?=
HELM ?=
OFFLINE ?=
FUNCTIONS ?=

export PATH := $(CURDIR)/.venv/bin:$(PATH)
# pip does not compile an editable install, and with PYTHONDONTWRITEBYTECODE nothing else would.
COMPILE := @.venv/bin/python -m compileall -q '$(CURDIR)/krm' '$(CURDIR)/functions'

.PHONY: example test lint images catalog schema benchmark

example: .venv/installed
	@.venv/bin/krm build examples/hello

test: .venv/installed-dev
	.venv/bin/pytest -n auto --maxprocesses 4 $(PYTEST_FLAGS)

lint: .venv/installed-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

images: .venv/installed
	.venv/bin/python scripts/build_images.py $(FUNCTIONS) \
		$(if $(PREFIX),--prefix '$(PREFIX)') $(if $(TAG),--tag '$(TAG)') \
		$(if $(BASE_IMAGE),--base-image '$(BASE_IMAGE)') $(if $(HELM),--helm '$(HELM)') $(if $(OFFLINE),--offline)

catalog: .venv/installed
	.venv/bin/krm catalog > .venv/catalog.yaml
	mv .venv/catalog.yaml catalog.yaml
	.venv/bin/python scripts/generate_code_index.py > docs/diagnostics/index.md

schema: .venv/installed
	.venv/bin/python scripts/generate_editor_schemas.py schemas

benchmark: .venv/installed
	.venv/bin/python benchmarks/run.py

# Set-up talks on stderr, so that `make -s example` prints nothing but resources.
.venv/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "krm needs Python 3.11+: set PYTHON")'
	$(PYTHON) -m venv .venv >&2

.venv/installed: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable . >&2
	$(COMPILE)
	@touch $@

.venv/installed-dev: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable '.[dev]' >&2
	$(COMPILE)
	@touch $@ .venv/installed
