PYTHON ?= python3
BIN = .venv/bin
# A folder of transcripts for `bench` and `crash`. Without one, they generate their own.
CORPUS ?=

.PHONY: run test quick lint bench crash score train docs

run: .venv/installed
	@$(BIN)/miner backfill --or-example

test: .venv/dev
	$(BIN)/pytest -q

# A subset that takes under a minute.
quick: .venv/dev
	$(BIN)/pytest -q tests/language tests/guards/test_check.py tests/text/test_shell.py tests/mining/triggers \
		tests/memory/test_derive.py tests/memory/test_history.py tests/transcripts/test_claude.py \
		tests/transcripts/test_codex.py tests/config tests/test_docs.py

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/installed
	$(BIN)/python -m compileall -q miner
	$(BIN)/python -m benchmarks.speed $(CORPUS)
	$(BIN)/python -m benchmarks.guards
	$(BIN)/python -m benchmarks.interactive $(CORPUS)

crash: .venv/installed
	$(BIN)/python -m benchmarks.crash $(CORPUS)

score: .venv/installed
	$(BIN)/python -m training.score

# CORPUS holds a folder of transcripts for each person, and LABELS a JSON file for each.
train: .venv/dev
	$(BIN)/python -m training.passwords $(CORPUS)
	$(BIN)/python -m training $(CORPUS) $(LABELS)

docs: .venv/installed
	$(BIN)/python -m tests.reference > docs/cli.md

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("miner needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/installed
