# The front door. CMake and Ninja do the building, in build/.
#
#   make demo          recover a texture and a colour from a picture
#   make test          run the tests of the library, the command and the Python package
#   make test-cuda     run the device tests on a stand-in for NVIDIA's driver
#   make ptx-check     that, and assemble its PTX with ptxas: all of it, or SAMPLE modules
#   make gpu-check     time the wheel in dist/ and test it on a real card, within ten minutes
#   make build         build build/bin/backlight, the library, and the extension for PYTHONPATH=python
#   make install       install the command, the library and its headers under PREFIX
#   make setup         install the system packages that are missing, and the tools in .venv
#   make bench         time ROWS (all) beside Mitsuba, Dr.Jit and Warp, which it installs in build/peers
#   make docs          generate the plugins' reference
#   make lint          clang-format, clang-tidy, ruff and mypy
#   make sanitize      run the C tests under AddressSanitizer and UndefinedBehaviorSanitizer
#   make fuzz          fuzz each of PARSERS (all) for SECONDS (600), under the same
#   make sanitize-threads  run the C tests under ThreadSanitizer
#   make test-isas     run the C tests with AVX-512 off, and with AVX2 off too
#   make test-arm      cross-build the C tests for AArch64, and run them under qemu-user
#   make scaling       measure how loading grows with the shapes and the triangles
#   make wheel         build one wheel in dist/ that needs no compiler or library
#   make test-package  check what that wheel installs, and pip from the last commit
#   make clean         remove everything that was built
#
# SUITES is a pattern that chooses among the C tests' programs, such as SUITES='bvh|backend'.

BUILD ?= build
SECONDS ?= 600
PREFIX ?= /usr/local
PYTHON ?= python3
JOBS := $(shell nproc)
VENV := $(CURDIR)/.venv/bin
SUITES ?= .
CTEST = ctest --output-on-failure --no-tests=error -R '$(SUITES)' -j $(JOBS) --test-dir
EMBED := -DBL_EMBED="$(abspath $(BUILD))/src/cfront/bl_embed"
PYTEST := BACKLIGHT_BUILD="$(abspath $(BUILD))" "$(VENV)/pytest"
EXTENSION := python/_native.abi3.so
C_FILES = $(shell find include src python/native tests examples $(wildcard bench) -name '*.[ch]' | sort)

.PHONY: build packages setup demo bench docs test test-cuda ptx-check gpu-check test-isas test-arm scaling wheel \
	test-package lint sanitize sanitize-threads fuzz install clean
.NOTPARALLEL:

build: packages
	@test -f $(BUILD)/build.ninja || cmake -G Ninja -B $(BUILD)
	cmake --build $(BUILD)
	@ln -sf "$(abspath $(BUILD))/$(EXTENSION)" python/backlight/

packages:
	@sh scripts/install-packages.sh

setup: packages .venv/installed

.venv/installed: scripts/requirements.txt
	python3 -m venv .venv
	.venv/bin/pip install --quiet --disable-pip-version-check -r $<
	@touch $@

demo: build
	$(BUILD)/bin/backlight demo -o $(BUILD)/demo

# Dr.Jit does not find Debian's LLVM by itself.
bench: export DRJIT_LIBLLVM_PATH ?= $(firstword $(wildcard /usr/lib/*/libLLVM-19.so))
bench: setup build
	test -d $(BUILD)/peers || python3 -m venv $(BUILD)/peers
	$(BUILD)/peers/bin/pip install --quiet --disable-pip-version-check -r bench/peers/requirements.txt
	PYTHONPATH=python "$(VENV)/python" bench/peers/compare.py --peer $(BUILD)/peers/bin/python \
		--chart $(BUILD)/speed.svg $(ROWS)

docs: setup build
	PYTHONPATH=python "$(VENV)/python" scripts/plugin_reference.py

test: setup build
	$(CTEST) $(BUILD)
	$(PYTEST) -n $(JOBS) --dist loadfile

test-cuda: SUITES = cuda|stand_in|array_graph
test-cuda: export BACKLIGHT_KEEP_PTX = $(abspath $(BUILD))/ptx
test-cuda: setup build
	@rm -rf "$$BACKLIGHT_KEEP_PTX"; mkdir "$$BACKLIGHT_KEEP_PTX"
	$(CTEST) $(BUILD)
	$(PYTEST) tests/cli/test_card.py
	$(PYTEST) -n $(JOBS) --dist loadfile --device=cuda tests/python

ptx-check: test-cuda
	"$(VENV)/python" scripts/ptx_check.py --cache $(BUILD)/ptxas $(if $(SAMPLE),--sample $(SAMPLE)) $(BUILD)/ptx

# It builds and installs nothing, since the machine with the card may have no network or compiler.
gpu-check:
	$(PYTHON) scripts/gpu_check.py --build $(BUILD)

test-isas: build
	BACKLIGHT_ISA=avx2 $(CTEST) $(BUILD)
	BACKLIGHT_ISA=sse4 $(CTEST) $(BUILD)

test-arm: build
	@sh scripts/install-packages.sh debian-archive-keyring mmdebstrap qemu-user
	test -d $(BUILD)/arm-root || sh scripts/arm-sysroot.sh $(BUILD)/arm-root
	@test -f $(BUILD)/arm/build.ninja || cmake -G Ninja -B $(BUILD)/arm --toolchain cmake/AArch64.cmake \
		-DCMAKE_SYSROOT="$(abspath $(BUILD))/arm-root" $(EMBED)
	cmake --build $(BUILD)/arm --target c_tests
	$(CTEST) $(BUILD)/arm --timeout 7200

scaling: setup build
	"$(VENV)/python" bench/scaling.py $(BUILD)/bin/backlight

wheel: setup
	sh scripts/wheel.sh $(BUILD)

test-package: wheel
	$(PYTEST) -m package

lint: setup build
	@echo clang-format; clang-format-19 --dry-run --Werror $(C_FILES)
	@echo clang-tidy; echo $(filter %.c,$(C_FILES)) | xargs -P $(JOBS) -n 1 sh scripts/tidy.sh $(BUILD)
	"$(VENV)/ruff" check
	"$(VENV)/ruff" format --check
	"$(VENV)/mypy"

# The importer has one thread, so only the first has anything to learn from running it.
sanitize: OPTIONS = -DBL_SANITIZE=address,undefined
sanitize-threads: OPTIONS = -DBL_SANITIZE=thread $(EMBED)
sanitize-threads: build
sanitize sanitize-threads: packages
	@test -f $(BUILD)/$@/build.ninja || cmake -G Ninja -B $(BUILD)/$@ $(OPTIONS)
	cmake --build $(BUILD)/$@ --target c_tests
	$(CTEST) $(BUILD)/$@

fuzz: setup build
	cmake --log-level=WARNING -G Ninja -B $(BUILD)/fuzz -DBL_SANITIZE=address,undefined -DBL_FUZZ=ON \
		-DBL_TESTS=OFF '-DBL_PARTS=base;formats;ir'
	cmake --build $(BUILD)/fuzz
	sh scripts/fuzz.sh $(BUILD) $(SECONDS) $(PARSERS)

install: build
	cmake --install $(BUILD) --prefix "$(PREFIX)"

clean:
	rm -rf $(BUILD) dist python/backlight/$(notdir $(EXTENSION))
