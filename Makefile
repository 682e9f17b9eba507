# Programs that .ci/run installs come first.
export PATH := $(CURDIR)/.tools/bin:$(PATH)

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
REVISION ?= $(shell git rev-parse HEAD 2>/dev/null)
LDFLAGS ?= -s -w -X github.com/prometheus/common/version.Version=$(VERSION) -X github.com/prometheus/common/version.Revision=$(REVISION)
FUZZTIME ?= 1m

# Tools have modules of their own, which keeps their dependencies out of the exporter's.
modules = . dashboards deploy/image
in_each_module = for module in $(modules); do (cd $$module && $(1)) || exit; done

.PHONY: help build demo test lint vet fuzz bench bench-plugin golden

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "%-14s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Write the programs to bin
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

demo: build ## Run against a stand-in node, at http://127.0.0.1:10078
	bin/podresources-exporter --demo

test: ## Run the tests; TESTFLAGS=-race adds the race detector
	@$(call in_each_module,go test $(TESTFLAGS) ./...)
	@for program in prometheus promtool helm chromium; do \
	  command -v $$program >/dev/null || echo "SKIPPED: the tests that need $$program, which is not on PATH"; \
	done

lint: ## Run golangci-lint on all Go code
	@$(call in_each_module,golangci-lint run --build-tags e2e --config $(CURDIR)/.golangci.yml ./...)

vet: ## Run go vet on all Go code, and on the plugin as it is released for Windows
	@$(call in_each_module,go vet -tags e2e ./...)
	GOOS=windows go vet ./cmd/kubectl-podresources

fuzz: ## Fuzz each parser for FUZZTIME
	@grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ target; do \
	  go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x $$(dirname $$file) || exit; \
	done

bench: ## Measure CPU and memory against a usual exporter
	go run ./test/bench

bench-plugin: ## Measure the kubectl plugin over 500 stand-in nodes
	go test -run '^$$' -bench . -benchtime 1x ./test/plugin

golden: ## Rewrite the golden scrapes and add to the released names; read the difference before committing it
	UPDATE_GOLDEN=1 go test ./test/replay ./test/project

include deploy/deploy.mk test/differential/differential.mk
