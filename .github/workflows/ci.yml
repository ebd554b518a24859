name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      # Trino needs JDK 25. The last version is the default.
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: |
            25
            17
          cache: maven
      - run: rustup toolchain install 1.95.0 --component clippy,rustfmt && rustup default 1.95.0
      # .ci/run would install these itself, but only as root.
      - run: sudo apt-get update && sudo apt-get install -y shellcheck cmake pkg-config g++ python3-venv
      - run: JAVA25_HOME="$JAVA_HOME_25_X64" .ci/run
