# make        builds build/cudalab
# make run    installs what is missing, builds, and opens the lab (ARGS="italian/04 --backend sim")
# make test   installs what is missing, builds, and runs every test
# make test-quick  the unit tests and a few quick tests of the whole lab, for the edit loop: under a minute
# make test-remote  tests --remote against OpenSSH and Slurm, which it installs and starts; needs root or sudo
# make lint   checks format, style and the layers; make format fixes the format
# make pot    extracts the messages for translators into build/cudalab.pot; make po brings po/ up to date
# make fuzz   runs libFuzzer on the parsers (ARGS="600 ptx" for 600 s of one)
# make setup  only installs
# make lessons  compiles every lesson for this machine, so that no first run waits
# make bench  measures speed beside its peers (ARGS="loop" for one section)
# make install, uninstall, dist and deb are in packaging/rules.mk

BUILD ?= build
CFLAGS ?= -O2 -g
JOBS := $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
AGAIN := $(MAKE) --no-print-directory $(JOBS)

LANGUAGE_FLAGS := -std=c11 -D_GNU_SOURCE -I. -Iengine
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wno-format-truncation $(if $(CI),-Werror)
# The simulator views its register file through several types, and must round exactly where the PTX says so.
SIM_FLAGS := -fno-strict-aliasing -fno-math-errno -ffp-contract=off -ftree-vectorize
# GCC clears small structs with x86's string instructions, which are slow to start. The observers do so for every warp.
TUNING := $(shell $(CC) -mstringop-strategy=libcall -E -xc /dev/null >/dev/null 2>&1 && echo -mstringop-strategy=libcall)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -DSIM_PORTABLE
LIBRARIES := -lncursesw -ltinfo -lyaml -ljansson -lmd4c -lutf8proc -larchive -lseccomp -ldw -lelf -lm -ldl -lutil -pthread

RUNTIME_SOURCES := $(wildcard engine/cuda/*.c engine/cudart/*.c engine/shim/*.c)
SOURCES := $(filter-out tui/main.c $(RUNTIME_SOURCES),$(wildcard engine/*/*.c checks/*.c tui/*.c tui/*/*.c))
TEST_SOURCES := $(wildcard tests/unit/test_*.c tests/lab/test_*.c tests/remote/test_*.c)
BENCH_SOURCES := $(wildcard bench/loop/*.c)
SUPPORT_SOURCES := $(wildcard tests/support/*.c)
FUZZ_SOURCES := $(filter-out %/main.c,$(wildcard tests/fuzz/*.c))
CATALOGUES := $(patsubst po/%.po,$(BUILD)/locale/%/LC_MESSAGES/cudalab.mo,$(wildcard po/*.po))
CATALOGUES += $(patsubst po/course/%.po,$(BUILD)/locale/%/LC_MESSAGES/course.mo,$(wildcard po/course/*.po))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
TESTS := $(TEST_SOURCES:%.c=$(BUILD)/%)
# Chosen for what they cover in a second of CPU time. The slowest come first, so that the cores finish together.
QUICK_SOURCES := $(patsubst %,tests/lab/test_%.c,commands screen exec_report findings counters completion)
QUICK_SOURCES += $(wildcard tests/unit/test_*.c)

C_FILES := $(wildcard engine/*/*.[ch] checks/*.[ch] tui/*.[ch] tui/*/*.[ch] tests/*.c tests/*/*.[ch] tests/fixtures/*/*.[ch] bench/*/*.[ch])
# These are compiled against a toolkit, and a small one has no CUPTI headers.
TOOLKIT = $(shell $(BUILD)/cudalab doctor --backend sim --remote none | sed -n 's/.*toolkit  *CUDA [0-9.]* in //p')
TOOLKIT_INCLUDES = $(wildcard $(TOOLKIT)/include $(TOOLKIT)/targets/*/include $(TOOLKIT)/extras/CUPTI/include)
TOOLKIT_FILES = assets/runtime/recorder.c assets/runtime/numba_recorder.c assets/runtime/clocks.c assets/runtime/toolkit_types.c assets/runtime/nvrtc_cubin.c $(if $(wildcard $(TOOLKIT_INCLUDES:=/cupti.h)),assets/runtime/activity.c)
FORMATTED := $(C_FILES) $(wildcard assets/runtime/*.[ch]) $(wildcard kernels/*/*.cu assets/pack/*.cu examples/*/*.cu tests/fixtures/kernels/*.cu)
SCRIPTS := .ci/run $(wildcard scripts/*.sh tests/*.sh tests/*/*.sh tests/fixtures/*/*.sh bench/*.sh)

.PHONY: all fuzz lessons bench po pot run setup test test-quick test-remote test-programs lint format clean
.SECONDARY:

# A user's program cannot load a sanitized library, so that build goes without.
all: $(BUILD)/cudalab $(CATALOGUES) $(if $(findstring -fsanitize,$(CFLAGS)),,$(BUILD)/driver/libcuda.so.1)

setup:
	@scripts/setup.sh libraries
	@$(AGAIN) all
	@scripts/setup.sh toolkit $(BUILD)/cudalab

run: setup
	@$(BUILD)/cudalab $(ARGS)

test:
	@scripts/setup.sh libraries tests
	@scripts/setup.sh python
	@$(AGAIN) test-programs
	@$(AGAIN) test-programs BUILD=$(BUILD)/sanitized CFLAGS="$(SANITIZE)"
	@scripts/setup.sh toolkit $(BUILD)/cudalab
	@tests/run.sh $(BUILD) $(BUILD)/sanitized

test-quick:
	@scripts/setup.sh libraries tests
	@$(AGAIN) all $(QUICK_SOURCES:%.c=$(BUILD)/%)
	@scripts/setup.sh toolkit $(BUILD)/cudalab
	@tests/run.sh $(BUILD) --only $(QUICK_SOURCES)

test-remote: setup
	@scripts/setup.sh libraries tests remote
	@$(AGAIN) $(BUILD)/tests/remote/test_servers
	@tests/remote/run.sh $(BUILD) $(abspath $(BUILD))/tests/remote/test_servers

lessons: setup
	@$(BUILD)/cudalab prepare $(ARGS)

bench: setup
	@scripts/setup.sh libraries bench
	@scripts/setup.sh python
	@$(AGAIN) $(BUILD)/bench-loop
	@BUILD=$(BUILD) bench/all.sh $(ARGS)

fuzz: setup
	@scripts/setup.sh libraries fuzz
	@$(AGAIN) $(BUILD)/fuzz/fuzzer BUILD=$(BUILD)/fuzz CC=clang WARNINGS= CFLAGS="$(SANITIZE) -fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow -DARENA_UNPOOLED"
	@tests/fuzz.sh $(BUILD) $(ARGS)

pot:
	@scripts/setup.sh libraries
	@scripts/pot.sh $(BUILD)/cudalab.pot

po: setup
	@scripts/po.sh $(BUILD)

test-programs: all $(TESTS)

lint: setup
	@scripts/setup.sh libraries tests linters
	@scripts/setup.sh python scripts/linters.txt
	clang-format --dry-run --Werror $(FORMATTED)
	printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P$$(nproc) -I{} clang-tidy --quiet {} -- $(LANGUAGE_FLAGS)
	clang-tidy --quiet $(TOOLKIT_FILES) -- $(LANGUAGE_FLAGS) $(addprefix -isystem ,$(TOOLKIT_INCLUDES))
	scripts/layers.sh
	shellcheck $(SCRIPTS)
	.venv/bin/ruff check --quiet && .venv/bin/ruff format --quiet --diff
	.venv/bin/mypy --strict --ignore-missing-imports --follow-imports=skip --cache-dir=$(BUILD)/mypy assets/python

format:
	clang-format -i $(FORMATTED)
	@[ ! -x .venv/bin/ruff ] || .venv/bin/ruff format --quiet

clean:
	rm -rf $(BUILD)

include packaging/rules.mk

# From the objects, since a link from the archive would not notice two functions of one name.
$(BUILD)/cudalab: $(call objects,tui/main.c $(SOURCES))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

# Python may have loaded NVIDIA's runtime, so the library's calls of its own functions stay within it. The allocator
# must be that of the process.
ALLOCATOR := malloc calloc realloc memalign aligned_alloc posix_memalign free
$(BUILD)/libcudalab-runtime.so: $(call objects,$(RUNTIME_SOURCES)) $(BUILD)/libcudalab.a
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,defs,--wrap=clock_gettime,--version-script=engine/cudart/exports.map \
	    -Wl,-Bsymbolic-functions $(ALLOCATOR:%=-Wl,--export-dynamic-symbol=%) \
	    -o $@ $^ -ljansson -ldw -lelf -lm -ldl -pthread

# The same library is the simulator's driver. It has a folder of its own, in which only a simulated program looks.
$(BUILD)/driver/libcuda.so.1: $(BUILD)/libcudalab-runtime.so
	@mkdir -p $(@D)
	@ln -sf ../$(<F) $@ && ln -sf ../$(<F) $(@D)/libcuda.so

$(TESTS): %: %.o $(call objects,$(SUPPORT_SOURCES)) $(BUILD)/libcudalab.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) -lcmocka $(LIBRARIES)

$(BUILD)/tests/unit/test_fuzz: $(call objects,$(FUZZ_SOURCES))

$(BUILD)/fuzzer: $(call objects,tests/fuzz/main.c tests/support/samples.c $(FUZZ_SOURCES)) $(BUILD)/libcudalab.a
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

$(BUILD)/bench-loop: $(call objects,$(BENCH_SOURCES)) $(BUILD)/libcudalab.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/locale/%/LC_MESSAGES/cudalab.mo: po/%.po
	@mkdir -p $(@D)
	msgfmt --check-format -o $@ $<

$(BUILD)/locale/%/LC_MESSAGES/course.mo: po/course/%.po
	@mkdir -p $(@D)
	msgfmt -o $@ $<

$(BUILD)/libcudalab.a: $(call objects,$(SOURCES))
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/engine/sim/%.o: OWN_FLAGS := $(SIM_FLAGS) $(TUNING)
$(BUILD)/engine/profiler/%.o $(BUILD)/engine/sanitizer/%.o: OWN_FLAGS := $(TUNING)
# The runtime reads from the stack which of its functions the program has called, and usage.c counts the calls.
$(BUILD)/engine/cuda/%.o $(BUILD)/engine/cudart/%.o $(BUILD)/engine/shim/%.o: OWN_FLAGS := -fno-optimize-sibling-calls -finstrument-functions
# These are called by the program's own code, and are no calls of CUDA.
$(BUILD)/engine/shim/host_accesses.o $(BUILD)/engine/shim/host_heap.o: OWN_FLAGS := -fno-builtin

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(LANGUAGE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(OWN_FLAGS) -fPIC -fno-semantic-interposition -MMD -MP -c -o $@ $<

-include $(patsubst %.c,$(BUILD)/%.d,tui/main.c $(SOURCES) $(RUNTIME_SOURCES) $(TEST_SOURCES) $(SUPPORT_SOURCES) $(BENCH_SOURCES))
-include $(wildcard $(BUILD)/tests/fuzz/*.d)
