PYTHON ?= python3
TEST_JOBS ?= 2
BIN := .venv/bin
PIP := -m pip --disable-pip-version-check --quiet
# The requirements of one extra in pyproject.toml.
extra = $$($(BIN)/python -c "import tomllib; \
	print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']['$(1)'])")

.PHONY: run test lint bench wheel check-wheel app check-app setup

run: setup
	$(BIN)/msviewer --sample

# A file's tests share their fixtures, so they stay in one process. One thread each keeps the cores from jostling.
test: setup
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses $(TEST_JOBS) --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Some rows only: make bench ROWS="scroll glcm"
bench: setup build/peers/installed
	@$(BIN)/python -m benchmarks.run $(ROWS)

wheel: .venv/installed
	rm -rf build/lib dist/msviewer-*.whl
	$(BIN)/python $(PIP) wheel --no-deps --wheel-dir dist .

check-wheel: setup wheel
	sh packaging/check-wheel.sh

# PyInstaller cannot freeze an editable installation, so the wheel is put in front of it.
app: setup wheel
	rm -rf build/freezer
	$(BIN)/python $(PIP) install --target build/freezer --no-deps dist/msviewer-*.whl
	$(BIN)/python $(PIP) install --target build/freezer --upgrade --constraint constraints.txt $(call extra,app)
	PYTHONPATH=build/freezer $(BIN)/python packaging/build_app.py

check-app: setup
	$(BIN)/python packaging/check_app.py

setup: .venv/installed
	@sh packaging/qt-libraries.sh

.venv/installed: pyproject.toml constraints.txt
	PYTHON="$(PYTHON)" sh packaging/make-venv.sh
	touch $@

# mealpy pins NumPy 1.26 but runs on ours, and both sides of a comparison should have the same.
build/peers/installed: pyproject.toml | .venv/installed
	sh packaging/layer-venv.sh build/peers
	build/peers/bin/python $(PIP) install --constraint constraints.txt $(call extra,peers)
	build/peers/bin/python $(PIP) install --no-deps mealpy==3.0.3 opfunu==1.0.4
	touch $@
