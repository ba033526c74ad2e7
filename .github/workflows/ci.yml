name: Test and build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  check:
    name: ${{ matrix.job }} on ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        # The application runs where glibc is no older than the builder's.
        system: [ubuntu-24.04, windows-latest, macos-latest]
        job: [tests, application]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    env:
      PIP_CONSTRAINT: constraints.txt
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt

      - name: Install Qt's libraries, readers of DICOM and PDF, and torch without CUDA
        if: runner.os == 'Linux'
        run: |
          sudo sh packaging/qt-libraries.sh
          sudo apt-get update -qq
          sudo apt-get install -y -qq dicom3tools dcmtk poppler-utils
          pip install --no-deps torch --index-url https://download.pytorch.org/whl/cpu

      - name: Install for testing
        if: matrix.job == 'tests'
        run: pip install --editable '.[dev]'
      - name: Lint
        if: matrix.job == 'tests' && runner.os == 'Linux'
        run: ruff check . && ruff format --check . && mypy && lint-imports
      - name: Test
        if: matrix.job == 'tests'
        env:
          OMP_NUM_THREADS: 1
          OPENBLAS_NUM_THREADS: 1
        run: pytest --numprocesses auto --dist loadfile

      - name: Build the application
        if: matrix.job == 'application'
        run: |
          pip install '.[app]'
          python packaging/build_app.py
      - name: Use the application
        if: matrix.job == 'application'
        run: python packaging/check_app.py
      - uses: actions/upload-artifact@v5
        if: matrix.job == 'application'
        with:
          name: msviewer-${{ runner.os }}
          path: |
            dist/*.tar.gz
            dist/*.zip
          if-no-files-found: error
