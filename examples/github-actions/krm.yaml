# Copy this to .github/workflows/. Put the owner of krm's repository and one of its commits in the last step.
name: krm
on: [pull_request, merge_group]

permissions:
  contents: read
  pull-requests: write # for the comment

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
    - uses: actions/checkout@v4
      with:
        fetch-depth: 2 # the merge commit, and the branch that it merges into
    - uses: OWNER/krm@COMMIT
      with:
        comment: true
