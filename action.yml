name: krm review
description: Check what a change does to your clusters, and fail if it is broken, dangerous or not reviewed.

inputs:
  path:
    description: The checkout, or a folder in it, from the workspace.
    default: .
  base:
    description: The revision to compare with. By default it follows from the event.
    default: ""
  fail-on:
    description: Some of error, warning, danger, delete and unreviewed, or none.
    default: error,danger,unreviewed
  allow:
    description: Objects whose dangers and deletion are intended, as KIND/NAMESPACE/NAME.
    default: ""
  args:
    description: Further flags of krm review, separated by white space.
    default: ""
  helm:
    description: The version of helm to install, or false to leave charts unrendered.
    default: v4.2.0
  comment:
    description: Whether to keep one comment on the pull request up to date. Needs pull-requests write.
    default: "false"
  token:
    description: The token for the comment.
    default: ${{ github.token }}

outputs:
  status:
    description: 0 if the review passed, 1 if it failed, and 2 if it could not run.
    value: ${{ steps.review.outputs.status }}
  report:
    description: The path of the report in Markdown.
    value: ${{ steps.review.outputs.report }}

runs:
  using: composite
  steps:
  - id: python
    uses: actions/setup-python@v5
    with:
      python-version: "3.12"
      update-environment: false
  - if: inputs.helm != 'false'
    uses: azure/setup-helm@v4
    with:
      version: ${{ inputs.helm }}
  - name: Install krm
    shell: bash
    working-directory: ${{ runner.temp }} # so that Python imports nothing from the change
    env:
      PYTHON: ${{ steps.python.outputs.python-path }}
    run: |
      "$PYTHON" -m venv krm
      krm/bin/pip install --quiet "$GITHUB_ACTION_PATH"
  - if: inputs.helm != 'false'
    uses: actions/cache/restore@v4
    with:
      path: ${{ runner.temp }}/krm-cache
      key: krm-charts-${{ github.sha }}
      restore-keys: krm-charts-
  - id: review
    name: Review
    shell: bash
    env:
      REVIEW_PATH: ${{ inputs.path }}
      BASE: ${{ inputs.base }}
      FAIL_ON: ${{ inputs.fail-on }}
      ALLOW: ${{ inputs.allow }}
      ARGS: ${{ inputs.args }}
      HELM: ${{ inputs.helm }}
      PULL_HEAD: ${{ github.event.pull_request.head.sha }}
      BEFORE: ${{ github.event.merge_group.base_sha || github.event.before }}
      DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
    run: bash "$GITHUB_ACTION_PATH/ci/github.sh"
  - if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request && steps.review.outputs.report }}
    name: Comment
    shell: bash
    env:
      GITHUB_TOKEN: ${{ inputs.token }}
      REPORT: ${{ steps.review.outputs.report }}
      REVIEW_PATH: ${{ inputs.path }}
    # The token of a pull request from a fork cannot write, which must not change the verdict.
    run: |
      "$RUNNER_TEMP/krm/bin/krm" comment --key "$GITHUB_JOB $REVIEW_PATH" "$REPORT" ||
        echo "::warning::The comment was not posted. The report is in the summary of this job."
  - if: ${{ !cancelled() && inputs.helm != 'false' }}
    uses: actions/cache/save@v4
    with:
      path: ${{ runner.temp }}/krm-cache
      key: krm-charts-${{ github.sha }}
