# Copy this to .github/workflows/, and set the repository variable KRM_SOURCE to what pip should install:
# "git+" and the URL of krm's repository, then "@" and a commit.
name: krm
on: pull_request

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
    - uses: actions/checkout@v4
      with:
        fetch-depth: 2 # the merge commit and its parents; the first is the branch to merge into
    - uses: actions/setup-python@v5
      with:
        python-version: "3.12"
    - name: Install
      env:
        KRM_SOURCE: ${{ vars.KRM_SOURCE }}
      run: pip install -- "$KRM_SOURCE"
    - name: Check
      # Only what the pull request brings can fail it.
      run: krm check --base HEAD^1 --strict --format github
    - name: Diff
      # Status 1 is a change without a deletion, which may pass.
      if: ${{ !cancelled() }}
      run: |
        krm diff --base HEAD^1 --format markdown --fail-on-delete >> "$GITHUB_STEP_SUMMARY" ||
          test $? -eq 1
