# shellcheck shell=bash
# Sourced by the steps of .ci/run.
set -euo pipefail
cd "$(dirname "$0")/.."

# Where .ci/install puts what the system's packages lack.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/mqi-ci
export PATH=$PATH:$tools/bin
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "$0: $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

windows=x86_64-pc-windows-gnu
has_windows_target() { [[ -d $(rustc --print target-libdir --target $windows) ]]; }
