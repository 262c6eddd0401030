# shellcheck shell=bash
# Sourced by the scripts in this folder.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
  echo "$0: $*" >&2
  exit 1
}

require_licence() {
  [[ ${IBM_MQ_LICENSE:-} == accept ]] ||
    fail "IBM's client and container are under IBM's licences. Read them (docs/real-mq.md says how), and if" \
      "you accept them, set IBM_MQ_LICENSE=accept."
}
