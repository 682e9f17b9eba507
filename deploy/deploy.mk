# Included by the root Makefile, so paths start at the repository's root.

IMAGE ?= podresources-exporter:dev
IMAGE_ARCHS ?= amd64 arm64
LDFLAGS ?= -s -w

image_binaries = $(IMAGE_ARCHS:%=dist/podresources-exporter-%)
relay_binaries = $(IMAGE_ARCHS:%=dist/podresources-relay-%)
generated = dashboards/json deploy/chart/dashboards deploy/manifests/exporter.yaml deploy/prometheus/rules.yaml

.PHONY: image image-push release generate check-deploy stack e2e-build e2e $(image_binaries) $(relay_binaries)

$(relay_binaries): dist/podresources-relay-%:
	CGO_ENABLED=0 GOOS=linux GOARCH=$* go build -trimpath -ldflags '$(LDFLAGS)' -o $@ ./cmd/podresources-relay

$(image_binaries): dist/podresources-exporter-%: dist/podresources-relay-%
	CGO_ENABLED=0 GOOS=linux GOARCH=$* go build -trimpath -ldflags '$(LDFLAGS)' -o $@ ./cmd/podresources-exporter

image: $(image_binaries) ## Write dist/podresources-exporter-ARCH.tar, an image named IMAGE, with no container engine
	go -C deploy/image run . -tag '$(IMAGE)' $(abspath $^)

image-push: $(image_binaries) ## Push IMAGE, for all of IMAGE_ARCHS, to its registry
	go -C deploy/image run . -tag '$(IMAGE)' -push $(abspath $^)

release: image ## Write what a release page holds, with checksums, to dist/release
	IMAGE='$(IMAGE)' VERSION='$(VERSION)' LDFLAGS='$(LDFLAGS)' deploy/release.sh $(IMAGE_ARCHS)

generate: ## Rewrite the plain manifests, the plain rules and the dashboards
	deploy/generate.sh .

check-deploy: ## Lint the chart, test the rules, and fail if a generated file is out of date
	helm lint --strict deploy/chart
	fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && deploy/generate.sh "$$fresh" && \
	  for path in $(generated); do diff -ru $$path "$$fresh/$$path" || { echo "$$path is out of date: run make generate"; exit 1; }; done
	promtool check rules --lint-fatal deploy/prometheus/rules.yaml
	promtool test rules deploy/prometheus/tests/*.yaml

stack: build ## Run the demo with Prometheus, Alertmanager and our rules, on loopback
	@deploy/stack/run.sh bin/podresources-exporter

e2e-build: ## Compile the cluster test, so that `make e2e` needs no network
	go test -c -tags e2e -o bin/e2e.test ./test/e2e

bin/e2e.test: $(wildcard test/e2e/*.go)
	$(MAKE) e2e-build

e2e: bin/e2e.test ## Install IMAGE on the cluster in KUBECONFIG, and follow a stuck resize into Alertmanager
	cd test/e2e && IMAGE='$(IMAGE)' ../../bin/e2e.test -test.v -test.timeout=30m
