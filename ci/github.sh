#!/usr/bin/env bash
# The review step of action.yml, which passes the inputs and the event's commits in the environment.
set -euo pipefail

report=$(mktemp "$RUNNER_TEMP/krm-review.XXXXXX")

finish() {
  local status=$?
  if [ ! -s "$report" ]; then
    status=2 # also replaces the comment of an earlier run
    echo "**krm could not review this change.** The log of the job says why." >"$report"
  fi
  cat "$report" >>"$GITHUB_STEP_SUMMARY"
  printf 'status=%s\nreport=%s\n' "$status" "$report" >>"$GITHUB_OUTPUT"
  exit "$status"
}
trap finish EXIT

refuse() {
  echo "::error::$1"
  exit 2
}

in_checkout() { git -C "$REVIEW_PATH" "$@"; }

fetch() {
  in_checkout fetch --quiet --no-tags --no-recurse-submodules "$@" ||
    refuse "The base cannot be fetched. Give actions/checkout fetch-depth: 0."
}

is_shallow() { [ "$(in_checkout rev-parse --is-shallow-repository)" = true ]; }

since_commit() {
  if ! in_checkout cat-file -e "$1^{commit}" 2>/dev/null; then
    if is_shallow; then fetch --depth=1 origin "$1"; else fetch origin "$1"; fi
  fi
  BASE=$1..
}

since_branching_from() {
  local refspec=+refs/heads/$1:refs/remotes/origin/$1
  if is_shallow; then
    fetch --unshallow origin "$refspec" "$head"
  elif ! in_checkout show-ref --quiet --verify "refs/remotes/origin/$1"; then
    fetch origin "$refspec"
  fi
  BASE=origin/$1...
}

head=$(in_checkout rev-parse HEAD)
# A clone of depth 1 hides the parents from every other command.
read -r first_parent second_parent _ < <(in_checkout cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' | xargs) || true

if [ -n "$BASE" ]; then
  :
elif [ -z "$PULL_HEAD" ] && [[ $BEFORE =~ [^0] ]]; then
  since_commit "$BEFORE"
elif [ -z "$PULL_HEAD" ]; then
  since_branching_from "$DEFAULT_BRANCH"
elif [ "$head" = "$PULL_HEAD" ]; then
  since_branching_from "$GITHUB_BASE_REF"
elif [ "$second_parent" = "$PULL_HEAD" ]; then
  since_commit "$first_parent"
else
  refuse "The checkout does not hold the pull request, so there is nothing to review. Use the event pull_request."
fi

read -rd '' -a flags <<<"$ARGS" || true
[ "$HELM" = false ] || flags+=(--enable-helm)
mkdir -p "$RUNNER_TEMP/krm-cache"
cd -- "$REVIEW_PATH"
XDG_CACHE_HOME=$RUNNER_TEMP/krm-cache "$RUNNER_TEMP/krm/bin/krm" review --base="$BASE" --fail-on="$FAIL_ON" \
  --allow="$ALLOW" --format=github --report="markdown=$report" ${flags[@]+"${flags[@]}"} .
