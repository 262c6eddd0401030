name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      accept-ibm-licence:
        description: I accept IBM's licences for the MQ client and developer container. Run the real-MQ lane.
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  stub:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: cargo test --workspace

  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          # Cargo cannot fetch a git dependency from a shallow clone.
          fetch-depth: 0
      - name: Install Rust and actionlint
        run: |
          # A fixed release, so that new lints arrive with a commit.
          rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt --target x86_64-pc-windows-gnu
          rustup default 1.95
          rustup toolchain install "$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)" --profile minimal
          go install github.com/rhysd/actionlint/cmd/actionlint@latest
          echo "$(go env GOPATH)/bin" >>"$GITHUB_PATH"
      - run: .ci/run

  real-mq:
    # Accept for one run with the input, or for every run with the repository variable IBM_MQ_LICENSE=accept.
    if: inputs.accept-ibm-licence || vars.IBM_MQ_LICENSE == 'accept'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: sudo apt-get update && sudo apt-get install -y libclang-dev
      - run: real-mq/run
        env:
          IBM_MQ_LICENSE: ${{ inputs.accept-ibm-licence && 'accept' || vars.IBM_MQ_LICENSE }}
