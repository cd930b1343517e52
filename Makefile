# Every target compiles with the same flags, so that all share one Go build cache.
export CGO_ENABLED := 0

# Programs that the tests and the lab need are installed here, outside the checkout.
export HOLDFAST_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/holdfast

INSTALL := cluster/tools/install.sh
TAGS := e2e,chaos,bench,clients
GENERATED := apis package docs/reference
LAB_TEST := bin/lab exec -- go test -vet=off -count=1 -v
PACKAGE_FLAGS = $(if $(REGISTRY),--registry='$(REGISTRY)') $(addprefix --version=,$(VERSION)) \
	$(addprefix --pull-secret=,$(PULL_SECRET)) $(addprefix --arch=,$(ARCHS))

.NOTPARALLEL:
.PHONY: help demo test race lint fuzz vuln generate check-generated build packages publish install check-catalog \
	lab lab-tools lab-up lab-up-cli lab-down e2e clients chaos bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-16s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

demo: lab-up ## Start the lab and take a claim to a running MariaDB
	bin/lab exec -- go run ./cluster/demo

# The tests leave vet to the target lint: cold, it would go through every dependency again.
test: ## Run the unit, golden and control-plane tests
ifeq ($(KUBEBUILDER_ASSETS),)
	@$(INSTALL) control-plane
endif
	@$(INSTALL) promtool
	KUBEBUILDER_ASSETS="$(or $(KUBEBUILDER_ASSETS),$(HOLDFAST_CACHE)/control-plane/bin)" go test -vet=off -timeout 30m $(TESTFLAGS) ./...

race: ## Run the same tests under the race detector, which needs a C compiler
	$(MAKE) --no-print-directory test CGO_ENABLED=1 TESTFLAGS="-race -timeout 2h $(TESTFLAGS)"

# The linter's cache holds absolute paths, so one that another checkout filled reports that checkout's files.
lint: export GOLANGCI_LINT_CACHE = $(HOLDFAST_CACHE)/lint-cache$(CURDIR)
lint: ## Run go vet and golangci-lint on all code, tests included, and actionlint
	@$(INSTALL) lint
	go build ./...
	go vet -tags $(TAGS) ./...
	"$(HOLDFAST_CACHE)/lint/bin/golangci-lint" run --allow-serial-runners ./...
ifneq ($(wildcard .github/workflows),)
	@$(INSTALL) actionlint
	"$(HOLDFAST_CACHE)/actionlint/bin/actionlint"
endif

fuzz: ## Fuzz each parser [FUZZTIME=10s] [FUZZ=pattern]
	cluster/tools/fuzz.sh "$(FUZZTIME)" "$(FUZZ)"

vuln: ## Look for known vulnerabilities in what the programs call [VULNDB=url]
	@$(INSTALL) govulncheck
	"$(HOLDFAST_CACHE)/govulncheck/bin/govulncheck" $(addprefix -db=,$(VULNDB)) ./cmd/...

generate: ## Write the CRDs, XRDs, API reference, deep copies and managed-resource methods
	go generate ./apis/...

check-generated: ## Fail if generating changes a file
	@before=$$(mktemp -d) && trap 'rm -rf "$$before"' EXIT && tar -c $(GENERATED) | tar -x -C "$$before" && \
	$(MAKE) --no-print-directory generate && for dir in $(GENERATED); do \
		diff -ru "$$before/$$dir" "$$dir" || { echo "Generated files were stale. They are now current: commit them." >&2; exit 1; }; \
	done

build: ## Build the binaries into bin/
	go build -o bin/ ./cmd/...

packages: ## Write the packages and the install manifest to dist/
	go run ./cluster/publish build $(PACKAGE_FLAGS)

publish: ## Push the packages: REGISTRY=host/path [VERSION=v1.2.3] [PULL_SECRET=name] [ARCHS=amd64]
	$(if $(REGISTRY),,$(error Say where to push, as in: make publish REGISTRY=registry.example.com/holdfast))
	go run ./cluster/publish push $(PACKAGE_FLAGS)

install: ## Push the packages and install them on the current kubeconfig's cluster. It takes publish's variables
	$(if $(REGISTRY),,$(error Say where to push, as in: make install REGISTRY=registry.example.com/holdfast))
	go run ./cluster/publish install $(PACKAGE_FLAGS) $(addprefix --chart=,$(CROSSPLANE_CHART))

check-catalog: ## Fail if the built-in catalog is behind the makers' registries
	go run ./cluster/versions

lab:
	go build -o bin/lab ./cluster/lab

# The lab has no route out, so modules are downloaded before anything compiles inside it.
lab-tools:
	@$(INSTALL) lab
	go mod download

lab-up: lab-tools lab ## Start the lab, or load changed code into it [LABFLAGS=--nodes=1]
	bin/lab up $(LABFLAGS)

lab-up-cli: lab-tools lab ## Start a new lab and install with the Crossplane CLI, which is slow to compile
	@$(INSTALL) crossplane-cli
	bin/lab down
	bin/lab up --cli="$(HOLDFAST_CACHE)/crossplane-cli/bin/crossplane" $(LABFLAGS)

lab-down: lab ## Stop the lab and delete its data
	bin/lab down

e2e: lab-up ## Run the end-to-end tests on the lab
	$(LAB_TEST) -timeout 90m -tags e2e $(TESTFLAGS) ./cluster/e2e

clients: lab-up ## Run other people's drivers, apps and tools on the lab
	@$(INSTALL) clients
ifeq ($(filter -short,$(TESTFLAGS)),)
	@$(INSTALL) stock-function
	@$(INSTALL) provider-kubernetes
endif
	$(LAB_TEST) -timeout 60m -tags clients $(TESTFLAGS) ./cluster/clients

chaos: export LAB_MARIADB += 10.11.18 11.8.10
chaos: export LAB_POSTGRESQL += 17.10 18.4
chaos bench: export LAB_OPENSEARCH += 3.5.0
chaos: lab-up ## Run the fault tests on the lab
	@$(INSTALL) sysbench
	@$(INSTALL) stores
	@$(INSTALL) traefik
	$(LAB_TEST) -timeout 9h -tags chaos $(TESTFLAGS) ./cluster/chaos

# The lab serves the images that are there when it starts.
patroni-image: lab-tools
	@$(INSTALL) patroni

bench: patroni-image lab-up ## Measure on the lab
	@$(INSTALL) kwok
	@$(INSTALL) sysbench
	@$(INSTALL) stores
	$(LAB_TEST) -timeout 5h -tags bench $(TESTFLAGS) ./cluster/bench
