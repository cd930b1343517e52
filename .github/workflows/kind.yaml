# The README's way to a database, on the makers' own images. It has not run yet.
name: kind

on:
  schedule: [{cron: "0 5 * * 1"}]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  quick-start:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          check-latest: true
      - uses: helm/kind-action@v1
      - run: make install REGISTRY="ttl.sh/holdfast-$GITHUB_RUN_ID"
      - name: Take claims to running databases
        run: |
          go install ./cmd/kubectl-holdfast
          kubectl apply -f examples/mariadb-claim.yaml -f examples/opensearch-claim.yaml
          kubectl wait --for=condition=Ready --timeout=15m -f examples/mariadb-claim.yaml -f examples/opensearch-claim.yaml
          kubectl holdfast status orders
      - if: failure()
        run: kubectl describe holdfast,pods

  catalog:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - run: make check-catalog
