# make test        the tests, with no set-up; TESTS= passes paths and options to pytest
# make check-slow  set-up, then the slow tests alone, which make check leaves out
# make sanitize    the quick tests of urpack's C under AddressSanitizer and UndefinedBehaviorSanitizer
# make lint        the layers, clang-format, clang-tidy, shellcheck, ruff, and gcc with warnings as errors
# make bench       the benchmarks; SOURCE=, CUDA= and UMF= name real inputs in place of the sample
# make fuzz        each libFuzzer target for SECONDS_EACH seconds; SEED=N fixes its choices
# make format      rewrites the C files as clang-format wants them

# The distribution's Python, because that is the one for which set-up installs pytest.
PYTHON ?= /usr/bin/python3
TESTS ?= tests
# One more than there are processors, because many tests wait for a server or a time limit.
WORKERS ?= $(shell $(PYTHON) -c 'import xdist' 2>/dev/null && echo "-n$$(($$(nproc) + 1))")
SECONDS_EACH ?= 300
SEED ?= 0
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c))
UNITS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
# CI runs its tests on this build too.
STRICT := build/strict
SANITIZERS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

$(UNITS): %: %.o $(OBJECTS)
	$(call STEP,LINK)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK_FLAGS) -lcmocka

test: $(BUILD)/urpack $(UNITS)
	URPACK_BUILD=$(BUILD) $(PYTHON) -m pytest -c tests/pytest.ini $(WORKERS) $(TESTS)

check-slow: SELECTION := --slow -m slow
check-full: SELECTION := --exhaustive
check check-slow check-full:
	@scripts/setup $(if $(SELECTION),full,test)
	@$(MAKE) --no-print-directory -j"$$(nproc)" test TESTS='$(SELECTION) $(TESTS)'

sanitize:
	$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZERS)' test TESTS='--sanitized $(TESTS)'

lint:
	$(MAKE) BUILD=$(STRICT) CFLAGS='-O2 -g -Werror' $(STRICT)/urpack $(UNITS:$(BUILD)/%=$(STRICT)/%)
	scripts/lint $(COMPILE_FLAGS)

bench: $(BUILD)/urpack
	@for script in $(wildcard tests/bench/[a-z]*.py); do \
		echo "== $$script"; URPACK_BUILD=$(BUILD) PYTHONPATH=tests $(PYTHON) $$script || exit; \
	done

$(FUZZERS): %: %.o $(OBJECTS)
	$(call STEP,LINK)$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(LINK_FLAGS)

fuzz: $(BUILD)/urpack
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link' \
		$(FUZZERS:$(BUILD)/%=$(BUILD)/fuzz/%)
	URPACK_BUILD=$(BUILD) PYTHONPATH=tests $(PYTHON) tests/fuzz/run.py $(SECONDS_EACH) $(SEED) \
		$(FUZZERS:$(BUILD)/%=$(BUILD)/fuzz/%)

format:
	git ls-files -co --exclude-standard '*.[ch]' '*.[ch]pp' ':!tests/fixtures' | \
		xargs clang-format -i

.PHONY: test sanitize lint bench fuzz format check check-slow check-full
