# Reviews each merge request with krm. docs/ci.md says how to include it, and what the variables do.
krm-review:
  image: python:3.12
  rules:
  - if: $CI_MERGE_REQUEST_IID
  variables:
    KRM_FAIL_ON: error,danger,unreviewed
    KRM_HELM_URL: https://get.helm.sh
    KRM_HELM: v4.2.0
  cache:
    key: krm-charts
    paths: [.krm-review/cache]
    when: always
  before_script:
  - pip install --quiet -- "${KRM_SOURCE:?set it to what pip should install}"
  script:
  - |
    # GitLab keeps caches and artifacts only inside the checkout, where they must not count as changes.
    mkdir -p .krm-review/cache .git/info
    echo /.krm-review/ >>.git/info/exclude
    export XDG_CACHE_HOME=$PWD/.krm-review/cache
    echo "**krm could not review this change.** The log of the job says why." >.krm-review/review.md
    echo '[]' >.krm-review/code-quality.json
    read -rd '' -a flags <<<"${KRM_ARGS:-}" || true
  - |
    if [ "$KRM_HELM" != false ]; then
      machine=linux-$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
      tools=$(mktemp -d) archive=helm-$KRM_HELM-$machine.tar.gz
      (
        cd "$tools"
        curl -fsSL --retry 3 -O "$KRM_HELM_URL/$archive" -O "$KRM_HELM_URL/$archive.sha256sum"
        sha256sum --check --quiet "$archive.sha256sum"
        tar -xzf "$archive"
      )
      flags+=(--enable-helm --helm-command "$tools/$machine/helm")
    fi
  - |
    # The first is set only where GitLab has merged the branches for this pipeline.
    base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    git cat-file -e "$base^{commit}" 2>/dev/null || git fetch --quiet --no-tags --depth=1 origin "$base"
    krm review --base="$base.." --fail-on="$KRM_FAIL_ON" --allow="${KRM_ALLOW:-}" "${flags[@]}" \
      --report=gitlab=.krm-review/code-quality.json --report=markdown=.krm-review/review.md
  after_script:
  - if [ -n "${KRM_GITLAB_TOKEN:-}" ]; then krm comment --key "$CI_JOB_NAME" .krm-review/review.md; fi
  artifacts:
    when: always
    expose_as: krm review
    paths: [.krm-review/review.md]
    reports:
      codequality: .krm-review/code-quality.json
