VERDICTS ?= 100000
SEED ?= 1

.PHONY: differential

# This module is in no other target, as it compiles a thousand packages of Kubernetes. -mod=mod lets it follow the
# exporter's own requirements, and leaving out debug information shortens the build.
differential: ## Compare fit with the kubelet's own code on VERDICTS random pods, from SEED
	cd test/differential && CGO_ENABLED=0 go test -mod=mod -vet=off -gcflags=all=-dwarf=false -v -count=1 -timeout=0 . -verdicts=$(VERDICTS) -seed=$(SEED)
