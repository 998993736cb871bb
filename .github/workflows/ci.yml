name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make lint

  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13", "3.14"]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: peers
          create-args: >-
            kustomize=5.8.1 flux=2.8.8 kubernetes-helm kubernetes-client kubernetes-server etcd
            argocd-cli=3.4.3 actionlint
      - name: Put the peers on PATH
        run: echo "$MAMBA_ROOT_PREFIX/envs/peers/bin" >> "$GITHUB_PATH"
      # With CI=true a test fails if it lacks what `.ci/run` provides, such as ../shared. Here it skips.
      - run: CI=false make test PYTHON=python${{ matrix.python }}
      - name: Compare with kustomize on a generated fleet
        run: |
          .venv/bin/python benchmarks/fleet.py "$RUNNER_TEMP/fleet" 10
          .venv/bin/python benchmarks/compare.py "$RUNNER_TEMP/fleet"

  wheel:
    if: github.ref_type == 'tag'
    needs: [lint, test]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip wheel --no-deps --wheel-dir dist .
      - name: Check that the wheel has the tag's version, and works
        run: |
          pip install "dist/krm-${GITHUB_REF_NAME#v}-py3-none-any.whl"
          krm build examples/hello
      - run: gh release create "$GITHUB_REF_NAME" dist/*.whl --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

  # Each architecture is built on its own kind of machine, since the images hold its helm and its bytecode.
  images:
    needs: wheel
    strategy:
      matrix:
        include:
          - {architecture: amd64, runner: ubuntu-24.04}
          - {architecture: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: azure/setup-helm@v4
      - uses: docker/login-action@v3
        with:
          registry: ${{ vars.REGISTRY }}
          username: ${{ vars.REGISTRY_USER || github.actor }}
          password: ${{ secrets.REGISTRY_TOKEN || github.token }}
      - name: Build and push
        shell: bash
        env:
          REGISTRY: ${{ vars.REGISTRY }}
          ARCHITECTURE: ${{ matrix.architecture }}
        run: |
          prefix="${REGISTRY:?set the repository variable REGISTRY}/${GITHUB_REPOSITORY,,}"
          make --silent images PREFIX="$prefix" TAG="${GITHUB_REF_NAME#v}-$ARCHITECTURE" | tee images.txt
          xargs -n1 docker push < images.txt
      - if: matrix.architecture == 'amd64'
        uses: actions/upload-artifact@v4
        with:
          name: images
          path: images.txt

  multi-architecture-images:
    needs: images
    runs-on: ubuntu-24.04
    permissions:
      packages: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: images
      - uses: docker/login-action@v3
        with:
          registry: ${{ vars.REGISTRY }}
          username: ${{ vars.REGISTRY_USER || github.actor }}
          password: ${{ secrets.REGISTRY_TOKEN || github.token }}
      - name: Join the architectures under the version's tag
        run: |
          sed 's/-amd64$//' images.txt | while read -r image; do
            docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
          done
