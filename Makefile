PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check install --quiet -c requirements/lock.txt
CPP := $(shell find controller_cpp -name '*.[ch]pp')
JOBS ?= $(shell nproc)
export PATH := $(abspath $(BIN)):$(PATH)

.PHONY: demo test test-long test-image install install-train install-warp install-physx bench lint tidy format test-cpp test-stops test-threads test-arm web test-web sdk2-peer lock clean

demo: install
	$(BIN)/go2 demo

test: install-warp install-physx $(VENV)/.test $(VENV)/.cluster $(VENV)/.examples
	$(BIN)/python -m pytest -n 4 -m 'not long' $(ARGS)

# Run it after a change to the estimator, the identification, the trainer, the policy check or the hardware bring-up.
test-long:
	$(MAKE) test ARGS='-m long $(ARGS)'

# Builds the image's files without Docker, in build/image, and runs the compose file's services from them. It needs
# Debian 12, root, mmdebstrap, tini, bubblewrap 0.11 or later, and Compose 2 or later as docker-compose.
test-image: install $(VENV)/.test
	PYTHONPATH=test $(BIN)/python -m containers
	GO2_NO_SKIPS=1 $(BIN)/python -m pytest test/test_image.py $(ARGS)

install: $(VENV)/.built $(VENV)/.ros
install-train: install $(VENV)/.train
install-warp: install-train $(VENV)/.warp
install-physx: install $(VENV)/.physx

bench: install-physx sdk2-peer $(VENV)/.test
	$(BIN)/go2 bench --sdk2-python .venv-sdk2/bin/python

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10) and \
	  "go2 needs Python 3.10 or later, as in: make install PYTHON=python3.10. See docs/real-robot.md.")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.%: requirements/%.in requirements/lock.txt | $(BIN)/python
	$(PIP) -r $<
	@touch $@

# After our PyTorch, or Stable-Baselines3 would pull in another.
$(VENV)/.examples: | $(VENV)/.train $(VENV)/.gym

# A sourced ROS 2 comes first, through its PYTHONPATH.
$(VENV)/.ros: requirements/ros.in requirements/lock.txt | $(VENV)/.base
	@if $(BIN)/python -c 'import rclpy' 2>/dev/null && [ ! -e $@ ]; then echo 'Using the sourced ROS 2'; \
	elif $(PIP) -r $<; then touch $@; \
	else echo 'No rclpy wheels for this Python. Source a ROS 2 installation, or run go2 with --no-ros.'; fi

$(VENV)/.built: $(VENV)/.base $(VENV)/.build setup.py controller_cpp/CMakeLists.txt $(wildcard controller_cpp/cmake/*) $(CPP)
	@echo 'Building the controller (a minute or two)'
	$(PIP) --no-build-isolation --no-deps --editable .
	@touch $@

# Unitree's stock SDK, for the tests and the benchmark that talk to it. On a Python newer than 3.10, it needs
# cyclonedds-dev and cyclonedds-tools.
sdk2-peer: .venv-sdk2/.ready
.venv-sdk2/.ready: requirements/sdk2-peer.txt
	PYTHON=$(PYTHON) test/peers/install.sh .venv-sdk2
	@touch $@

# Arguments: a folder under build/, a target, and CMake's flags.
define build_tests
	cmake -S controller_cpp -B build/$1 -DGO2_PYTHON=OFF -DGO2_TESTS=ON --log-level=WARNING $3
	cmake --build build/$1 --parallel $(JOBS) --target $2
endef

test-cpp: $(VENV)/.build
	$(call build_tests,cpp-tests,controller_tests stop_rule)
	build/cpp-tests/controller_tests
	build/cpp-tests/stop_rule 100 0

# Optimised, and in the extension's own build folder.
test-stops: $(VENV)/.built
	cmake --build build/cmake-* --parallel $(JOBS) --target stop_rule
	build/cmake-*/stop_rule 10000 0

test-threads: install-train
	$(call build_tests,threads,live_threads,-DGO2_SANITIZE=thread)
	$(BIN)/python test/live_threads.py build/threads/live_threads

test-arm: $(VENV)/.build $(VENV)/.base build/arm-onnxruntime/.ready
	$(call build_tests,arm,controller_tests run_model,-DGO2_SANITIZE=undefined -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
	  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -Ddoctest_DIR=/usr/lib/cmake/doctest)
	qemu-aarch64 -L /usr/aarch64-linux-gnu build/arm/controller_tests
	PYTHONPATH=. $(BIN)/python test/offline_cores.py build/arm/run_model build/arm-onnxruntime

# For Arm: our own ONNX Runtime, and the oldest that we let run with cores offline.
ARM_PIP := $(BIN)/python -m pip --disable-pip-version-check install --quiet --no-deps --no-compile --only-binary :all: \
  --platform manylinux_2_28_aarch64 --python-version 3.11
build/arm-onnxruntime/.ready: requirements/lock.txt | $(BIN)/python
	rm -rf $(@D)
	$(ARM_PIP) --target $(@D)/ours -c $< onnxruntime
	$(ARM_PIP) --target $(@D)/newer onnxruntime==1.32.0
	@touch $@

# The QP solver's source, for the playground and for the check of our declarations. Its wheel has only the library.
build/daqp/.ready: requirements/lock.txt | $(BIN)/python
	rm -rf $(@D) && mkdir -p $(@D)
	$(BIN)/python -m pip --disable-pip-version-check download --quiet -c $< --no-deps --no-binary daqp -d $(@D) daqp
	tar -xf $(@D)/daqp-*.tar.gz --strip-components 1 -C $(@D)
	@touch $@

# The playground, in web/dist. It needs Node 20 and Emscripten.
WASM_SOURCES := $(filter-out %/model.cpp,$(wildcard $(addprefix controller_cpp/,common/twist.cpp common/spatial.cpp \
  robots/go2/body/*.cpp robots/*/spec.cpp robots/multibody.cpp estimation/*.cpp mapping/mapper.cpp mapping/lane.cpp mapping/ground.cpp \
  mapping/column.cpp mapping/window.cpp controllers/policy/*.cpp controllers/mpc/*.cpp controllers/lineup/lineup.cpp supervisor/*.cpp \
  recording/step_log.cpp sim/l1_emulator.cpp web/module.cpp)))
EMXX := NODE_PATH=/usr/share/nodejs em++ -O2

web: web/node_modules/.ready web/generated/core.mjs install
	$(BIN)/python -m go2_deploy.viewer.playground web/public/data
	cp README.md web/public/data/README.txt
	cd web && npm run --silent build

test-web: web
	$(BIN)/python -m go2_deploy.viewer.playground --trace web/generated/trace.bin
	cd web && npm run --silent lint && npm run --silent test

web/node_modules/.ready: web/package-lock.json
	cd web && npm ci --silent
	@touch $@

build/wasm/%.o: %.cpp $(filter %.hpp,$(CPP)) | $(VENV)/.build
	@mkdir -p $(@D)
	@$(EMXX) -std=c++20 -Icontroller_cpp -isystem $(VENV)/lib/*/site-packages/cmeel.prefix/include/eigen3 \
	  -include web/ranges.hpp -c $< -o $@

build/wasm/daqp.o: build/daqp/.ready
	@mkdir -p $(@D)
	@$(EMXX:em++=emcc) -r -Ibuild/daqp/csrc/include build/daqp/csrc/src/*.c -o $@

web/generated/core.mjs: $(WASM_SOURCES:%.cpp=build/wasm/%.o) build/wasm/daqp.o
	@mkdir -p $(@D)
	@$(EMXX) --bind -sENVIRONMENT=web -sALLOW_MEMORY_GROWTH -sEXPORT_ES6 -sMODULARIZE -sFILESYSTEM=0 $^ -o $@

lint: install-warp $(VENV)/.lint $(VENV)/.cluster $(VENV)/.examples
	ruff format --check .
	ruff check .
	@clang-format --dry-run --Werror $(CPP)
	pybind11-stubgen go2_deploy._core -o . && pybind11-stubgen go2_deploy.sim._sim -o .
	mypy
	lint-imports

# After `make install` and `make test-cpp`, which leave the compiler's flags for it.
tidy: $(VENV)/.lint build/daqp/.ready
	{ controller_cpp/cmake/tidy_units.sh build/cmake-* .; \
	  controller_cpp/cmake/tidy_units.sh build/cpp-tests 'controller_tests\|live_threads'; \
	  echo -p build/cpp-tests --extra-arg=-isystem$(abspath build/daqp/csrc/include) controller_cpp/tests/abi_check.cpp; } \
	  | xargs -P $(JOBS) -L 1 clang-tidy --quiet $(TIDY_FLAGS)

format: $(VENV)/.lint
	@ruff check --fix-only --quiet . && ruff format . && clang-format -i $(CPP)

# Run it after a change to requirements/*.in.
# PyTorch and what needs it are left out, since what it pulls in depends on the machine.
lock: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	grep -hv '^torch\|^pytorch-optimizer\|^stable-baselines3' requirements/*.in | uv pip compile - --universal --python-version 3.10 \
	  --no-header --no-annotate --quiet -o requirements/lock.txt

clean:
	rm -rf build $(VENV) .venv-sdk2 go2_deploy/*.so go2_deploy/sim/*.so
