# Included by the root Makefile, so paths start at the repository's root.

IMAGE ?= podresources-exporter:dev
# Where the files of `make release` will be published, for the krew manifest.
RELEASE_URL ?= https://downloads.example/podresources-exporter/$(VERSION)
# Where docs/alerts.md will be, for the released alerts' links. Empty, they have none.
RUNBOOK_URL ?=
IMAGE_ARCHS ?= amd64 arm64
LDFLAGS ?= -s -w

image_binaries = $(IMAGE_ARCHS:%=dist/podresources-exporter-%)
relay_binaries = $(IMAGE_ARCHS:%=dist/podresources-relay-%)
generated = deploy/chart/dashboards deploy/manifests/exporter.yaml deploy/prometheus/rules.yaml

.PHONY: image image-push release generate check-deploy lint-scripts stack e2e-build e2e $(image_binaries) $(relay_binaries)

$(relay_binaries): dist/podresources-relay-%:
	CGO_ENABLED=0 GOOS=linux GOARCH=$* go build -trimpath -ldflags '$(LDFLAGS)' -o $@ ./cmd/podresources-relay

$(image_binaries): dist/podresources-exporter-%: dist/podresources-relay-%
	CGO_ENABLED=0 GOOS=linux GOARCH=$* go build -trimpath -ldflags '$(LDFLAGS)' -o $@ ./cmd/podresources-exporter

image: $(image_binaries) ## Write dist/podresources-exporter-ARCH.tar, an image named IMAGE, with no container engine
	go -C deploy/image run . -tag '$(IMAGE)' $(abspath $^)

image-push: $(image_binaries) ## Push IMAGE, for all of IMAGE_ARCHS, to its registry
	go -C deploy/image run . -tag '$(IMAGE)' -push $(abspath $^)

release: image ## Write what a release page holds, with checksums, to dist/release
	IMAGE='$(IMAGE)' RELEASE_URL='$(RELEASE_URL)' RUNBOOK_URL='$(RUNBOOK_URL)' LDFLAGS='$(LDFLAGS)' deploy/release.sh $(IMAGE_ARCHS)

generate: ## Rewrite the plain manifests, the plain rules and the dashboards
	deploy/generate.sh .

check-deploy: ## Lint the chart, test the rules, and fail if a generated file is out of date
	helm lint --strict deploy/chart
	fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && deploy/generate.sh "$$fresh" && \
	  for path in $(generated); do diff -ru $$path "$$fresh/$$path" || { echo "$$path is out of date: run make generate"; exit 1; }; done
	promtool check rules --lint-fatal deploy/prometheus/rules.yaml
	promtool test rules deploy/prometheus/tests/*.yaml

lint-scripts: ## Lint the workflows and the shell scripts
	actionlint .github/workflows/*.yaml
	shellcheck --severity=warning .ci/run deploy/*.sh deploy/stack/run.sh

stack: build ## Run the demo with Prometheus, Alertmanager and our rules, on loopback
	@deploy/stack/run.sh bin/podresources-exporter

e2e-build: ## Compile the cluster test, so that `make e2e` needs no network
	go test -c -tags e2e -o bin/e2e.test ./test/e2e

bin/e2e.test: $(wildcard test/e2e/*.go)
	$(MAKE) e2e-build

e2e: bin/e2e.test ## Install IMAGE on the cluster in KUBECONFIG, and follow a stuck resize into Alertmanager
	cd test/e2e && IMAGE='$(IMAGE)' ../../bin/e2e.test -test.v -test.timeout=30m

checker = dashboards/check
PROMETHEUS ?= http://127.0.0.1:9090

.PHONY: lint-checker check-dashboards fleet-cost

$(checker)/node_modules: $(checker)/package-lock.json
	cd $(checker) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

lint-checker: $(checker)/node_modules ## Lint the dashboard checker, and check its types
	cd $(checker) && npm run --silent lint

check-dashboards: $(checker)/node_modules ## Draw the dashboards against PROMETHEUS, such as that of `make stack`; CHECKFLAGS go to the checker
	cd $(checker) && npm run --silent build && npm run --silent check -- --prometheus='$(PROMETHEUS)' $(CHECKFLAGS)

fleet-cost: build ## Measure what each dashboard query costs a Prometheus with 5,000 nodes
	go run ./test/fleetcost
