PYTHON ?= python3
WORKERS ?= auto
BIN := .venv/bin
# mysqlclient needs a compiler and headers, so it is installed only when it is used.
MYSQL := $(if $(filter mysql%,$(DATABASE_URL)),.venv/mysql.installed)
SMS := $(if $(SMS_PROVIDER),.venv/sms.installed)
# Most files of the packages are never imported, so compiling them all would only slow the first start.
install_pinned = $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check --constraint requirements.txt
pytest = $(BIN)/pytest --numprocesses $(WORKERS)
on_sqlite = env -u DATABASE_URL -u REDIS_URL
# Or every process that the tests start would compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install run test test-system system-on-sqlite system-on-mariadb lint messages reference pictures bench soak soak-tests simulate

install: .venv/installed $(MYSQL) $(SMS)

run: install
	@exec $(BIN)/fengcang serve

test: .venv/dev.installed $(MYSQL)
	$(pytest) $(ARGS)

# Needs MariaDB, Redis and Chromium.
test-system: system-on-sqlite system-on-mariadb

system-on-sqlite: .venv/dev.installed
	$(on_sqlite) $(pytest) --lane system $(ARGS)

system-on-mariadb: .venv/dev.installed .venv/mysql.installed
	deploy/with-services $(pytest) --lane system $(ARGS)

# Needs Node.js 18 or newer.
lint: .venv/dev.installed node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx biome ci
	npx tsc

# Needs GNU gettext.
messages: install
	$(BIN)/fengcang makemessages --locale zh_Hans --no-location --no-obsolete --no-wrap \
		--ignore .venv --ignore tests --ignore benchmarks --ignore data
	msgfmt --check-format --output-file locale/zh_Hans/LC_MESSAGES/django.mo locale/zh_Hans/LC_MESSAGES/django.po

reference: install
	$(BIN)/python -m docs.generate_reference

# Needs Chromium and a Chinese font.
pictures: .venv/dev.installed
	$(BIN)/python -m docs.pictures $(ARGS)

bench: .venv/dev.installed .venv/mysql.installed
	DURABLE=1 deploy/with-services $(BIN)/python -m benchmarks $(ARGS)

soak: soak-tests simulate

soak-tests: .venv/dev.installed .venv/mysql.installed
	$(on_sqlite) $(pytest) --lane soak
	deploy/with-services $(pytest) --lane soak

simulate: .venv/dev.installed
	$(BIN)/python -m tests.simulation $(ARGS)

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: set PYTHON=...")'
	@# Made again by another Python, it would mix the two.
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(install_pinned) --editable .
	@touch $@

.venv/%.installed: .venv/installed
	$(install_pinned) --editable '.[$*]'
	@touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
