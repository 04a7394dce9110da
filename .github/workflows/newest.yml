# An early warning of upstream changes. No push or pull request waits for it.
name: Newest releases

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.x"
      - run: python -m pip install -e ".[graph,dev,model]"
      - run: python -m pip freeze
      - run: python -m pytest -n auto project/tests framework_tests integration_tests/model
      - if: ${{ !cancelled() }}
        run: handrail verify
