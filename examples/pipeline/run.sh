#!/usr/bin/env bash
# Three functions in a pipe, with no host. Run `make images` first.
set -euo pipefail

fn() {
  docker run --rm -i --network none --read-only "localhost/krm/$1:0.1.0" "${@:2}"
}

fn secret-generator name=login user=admin <"$(dirname "$0")/app.yaml" |
  fn namespace namespace=prod |
  fn image name=nginx newTag=1.28
