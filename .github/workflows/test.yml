# Called by the other two workflows.
name: Test

on:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 75
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest]
        python: ["3.11", "3.12", "3.15"] # the oldest that the package allows, Binder's, the newest
        include:
          - { os: windows-latest, python: "3.12" }
          - { os: macos-latest, python: "3.12" }
    # These two have never run, so they report their failures without holding back the site.
    continue-on-error: ${{ matrix.os != 'ubuntu-latest' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: make lint
        if: matrix.python == '3.11'
      - run: python -m pip install --prefer-binary -e ".[amr,bench,course,dask,lab,test]"
      - run: python -m pytest --numprocesses 2 --dist loadscope
