# Shortcuts over CMake and scripts/. See docs/building.md.
BUILD ?= build
PREFIX ?= /usr/local
export BUILD

.PHONY: all demo test test-cross test-gpu bench bench-table deps lint format install deb wheel clean
.NOTPARALLEL:

all:
	@scripts/build.sh

demo:
	@scripts/demo.sh

test:
	@scripts/test.sh $(ONLY)

test-cross:
	@scripts/test-cross.sh $(ONLY)

test-gpu:
	@scripts/test-gpu.sh

bench:
	@set -f; scripts/bench.sh $(ONLY)

bench-table:
	@python3 benchmarks/table.py publish $(BUILD)/bench/table.md docs/performance.md

deps:
	@scripts/deps.sh $(ONLY)

lint:
	@scripts/test.sh lint

format:
	@scripts/lint.sh --fix

install: all
	@cmake --install "$(BUILD)" --prefix "$(PREFIX)"

deb:
	@scripts/deb.sh

wheel:
	@scripts/wheel.sh

clean:
	@scripts/clean.sh
