# The Makefile includes this. See docs/docker.md.

IMAGE ?= double-helix
GPUS ?= all
HELIX_CACHE ?= $(HOME)/.cache/double-helix

.PHONY: docker-build docker-shell

docker-build: ## Build the CUDA image
	docker build --file docker/Dockerfile --tag $(IMAGE) .

# The folders are made first, or Docker would make them for root.
docker-shell: export CACHE := $(HELIX_CACHE)
docker-shell: ## Enter the image as yourself, with RUNS, OUT and the cache mounted; GPUS= for none
	@set -e; made() { mkdir -p -- "$$1" && realpath -- "$$1"; }; \
	runs=$$(made "$${RUNS:-runs}"); out=$$(made "$${OUT:-build}"); cache=$$(made "$$CACHE"); \
	docker run --rm --init --interactive $$(test ! -t 0 || echo --tty) $(if $(GPUS),--gpus $(GPUS)) \
		--user "$$(id -u):$$(id -g)" --volume "$$runs:/helix/runs" --volume "$$out:/helix/build" \
		--volume "$$cache:/cache" $(DOCKER_ARGS) $(IMAGE) $(ARGS)
