PYTHON ?= python3
NEWEST_PYTHON ?= python3.14
VENV ?= .venv
BIN = $(VENV)/bin
ADDONS ?= .venv-addons
CONFORMANCE ?= ../shared/conformance
RELEASED ?= ../shared/released
COUNT ?= 100000
SEED ?= 0
NATIVE = $(shell find src/tfless/native -name '*.pyx' -o -name '*.pxd' -o -name '*.[ch]')
REPLAYER = tools/replay.c $(wildcard src/tfless/native/dense/*.c)
REPLAYER_HEADERS = $(wildcard src/tfless/native/dense/*.h src/tfless/native/threads/*.h)
REPLAYER_FLAGS = -Isrc/tfless/native -fwrapv -Wno-psabi -pthread

export TF_CPP_MIN_LOG_LEVEL = 3
unexport PYTHONDONTWRITEBYTECODE

# uv fills these large environments several times as fast as pip.
NEW_ENVIRONMENT = $(PYTHON) -m venv $(@D) && $(@D)/bin/pip install --quiet uv
INSTALL = $(@D)/bin/uv pip install --quiet --python $(@D)

.PHONY: demo test lint dist conformance bench record-addons generate clean
.PHONY: check-released check-install check-long check-models check-random-graphs
.PHONY: check-gradients check-text check-arm check-sanitizers

demo: .venv-demo/installed  ## Score the example, in an environment that has no TensorFlow
	.venv-demo/bin/tfless run examples/sentiment/model --data examples/sentiment/rows.csv --keep text

test: $(VENV)/installed  ## Run the tests, which compare with a live TensorFlow
	$(BIN)/pytest -q -n auto --dist loadfile

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(abspath $(BIN)):$$PATH" cython-lint $(filter %.pyx %.pxd,$(NATIVE))
	$(BIN)/lint-imports

conformance: $(VENV)/installed  ## Replay recorded TensorFlow answers against the committed floor
	$(BIN)/python tools/check_conformance.py $(CONFORMANCE)

check-released: $(VENV)/installed  ## Open the models, checkpoints and pickles that released versions stored
	$(BIN)/python $(RELEASED)/check.py

dist: .venv-dist/installed  ## Build the sdist, and from it a manylinux wheel that needs no compiler
	rm -rf dist build/unrepaired
	.venv-dist/bin/uv build --quiet --python .venv-dist --out-dir build/unrepaired
	PATH="$(abspath .venv-dist/bin):$$PATH" auditwheel repair --wheel-dir dist build/unrepaired/*.whl
	cp build/unrepaired/*.tar.gz dist

check-install: dist  ## Install the wheel, the sdist and the repository afresh, also with the oldest dependencies
	.venv-dist/bin/python tools/check_install.py --newest-python $(NEWEST_PYTHON) --conformance $(CONFORMANCE)

check-random-graphs: $(VENV)/installed  ## Compare COUNT compiled random graphs with the kernels, from number SEED
	PYTHONPATH=tests $(BIN)/python -m backends.dense.random_graphs.long_form --count $(COUNT) --seed $(SEED)

check-gradients: $(VENV)/installed  ## Run the long form of the tests of gradients and optimisers
	TFLESS_LONG_GRADIENTS=1 $(BIN)/pytest -q tests/gradients

check-arm: $(VENV)/installed build/replay-arm  ## Run the dense engine's NEON code under QEMU
	PYTHONPATH=tests $(BIN)/python tools/replay.py --graphs 1000 qemu-aarch64 build/replay-arm

check-sanitizers: $(VENV)/installed build/replay-sanitized  ## Run the dense engine under AddressSanitizer and UBSan
	PYTHONPATH=tests $(BIN)/python tools/replay.py --graphs 3000 build/replay-sanitized

check-long: $(VENV)/installed  ## Run the tests that are too long for `make test`
	$(BIN)/pytest -q -n auto -m long

check-models: $(VENV)/installed  ## Compare every family of Keras's applications, as Keras files and as exports
	$(BIN)/python tools/check_keras_applications.py

check-text: $(ADDONS)/installed  ## Compare each of TF Text's ops with a live TF Text, on COUNT generated rows
	PYTHONPATH=tests $(ADDONS)/bin/python -m kernels.text.long_form --count $(COUNT) --seed $(SEED)

bench: $(VENV)/installed .venv-peers/installed  ## Time tfless beside its peers, with the options in BENCH
	$(BIN)/python -m benchmarks --peers-python .venv-peers/bin/python $(BENCH)
	$(BIN)/python -m benchmarks.training

record-addons: $(ADDONS)/installed  ## Derive the add-ons' op definitions, and record their answers for the tests
	$(ADDONS)/bin/python tools/derive_addon_op_defs.py
	$(ADDONS)/bin/python tools/derive_unicode.py
	PYTHONPATH=tests $(ADDONS)/bin/python -m kernels.text.long_form --record
	$(ADDONS)/bin/python tools/record_forests.py
	$(ADDONS)/bin/python tools/record_jax_exports.py

generate: $(VENV)/installed  ## Rewrite the files that follow from the registry of ops
	$(BIN)/python tools/generate_ops_stub.py
	$(BIN)/python tools/generate_ops_doc.py

clean:
	rm -rf .venv .venv-demo .venv-dist .venv-peers .venv-addons build dist
	find src/tfless/native -name '*.so' -delete

build/replay-arm: $(REPLAYER) $(REPLAYER_HEADERS)
	mkdir -p build
	aarch64-linux-gnu-gcc $(REPLAYER_FLAGS) -O2 -ftree-vectorize -static $(REPLAYER) -lm -o $@

build/replay-sanitized: $(REPLAYER) $(REPLAYER_HEADERS)
	mkdir -p build
	$(CC) $(REPLAYER_FLAGS) -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all $(REPLAYER) -lm -o $@

.venv-demo/installed: pyproject.toml setup.py $(NATIVE)
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	touch $@

.venv-dist/installed:
	$(NEW_ENVIRONMENT)
	$(INSTALL) auditwheel patchelf
	touch $@

# Serving's client and tf-keras ask for the full tensorflow package, which would overwrite tensorflow-cpu.
$(VENV)/installed: pyproject.toml setup.py $(NATIVE)
	$(NEW_ENVIRONMENT)
	$(INSTALL) --reinstall-package tfless --editable '.[dev]'
	$(INSTALL) --no-deps tensorflow-serving-api 'tf-keras==2.22.*'
	touch $@

# tf2onnx pins a protobuf that TensorFlow no longer accepts, and OpenVINO's telemetry is a package of its own.
.venv-peers/installed:
	$(NEW_ENVIRONMENT)
	$(INSTALL) tensorflow-cpu onnx onnxruntime openvino
	$(INSTALL) --no-deps tf2onnx
	$(@D)/bin/pip uninstall --quiet --yes openvino-telemetry
	touch $@

# The add-ons are built for one version of TensorFlow, which is not the one that the tests use.
$(ADDONS)/installed: pyproject.toml setup.py $(NATIVE)
	$(NEW_ENVIRONMENT)
	$(INSTALL) 'tensorflow==2.21.*' 'tensorflow-text==2.21.*' 'ydf-tf==2.21.*' ydf 'jax==0.10.*'
	$(INSTALL) --reinstall-package tfless --editable '.[text]' pyicu-wheels==2.15.2
	touch $@
