PYTHON ?= python3
BIN := .venv/bin
# mysqlclient needs a compiler and headers, so it is installed only when it is used.
MYSQL := $(if $(filter mysql%,$(DATABASE_URL)),.venv/mysql.installed)
install_pinned = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.txt

.PHONY: install run test lint messages bench soak

install: .venv/installed $(MYSQL)

run: install
	@exec $(BIN)/fengcang serve

test: .venv/dev.installed $(MYSQL)
	$(BIN)/pytest $(ARGS)

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs GNU gettext.
messages: install
	$(BIN)/fengcang makemessages --locale zh_Hans --no-location --no-obsolete --no-wrap \
		--ignore .venv --ignore tests --ignore benchmarks --ignore data
	msgfmt --check-format --output-file locale/zh_Hans/LC_MESSAGES/django.mo locale/zh_Hans/LC_MESSAGES/django.po

bench: .venv/dev.installed .venv/mysql.installed
	deploy/with-services $(BIN)/python -m benchmarks $(ARGS)

soak: .venv/dev.installed
	$(BIN)/python -m tests.simulation $(ARGS)

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: set PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(install_pinned) --editable .
	@touch $@

.venv/%.installed: .venv/installed
	$(install_pinned) --editable '.[$*]'
	@touch $@
