SHELL := bash
export PATH := $(CURDIR)/.tools/bin:$(PATH)
# With one set of flags, the build, the linters and the tests share what Go has compiled. scripts/dist uses them too.
export CGO_ENABLED := 0
export GOFLAGS += -trimpath

.PHONY: demo build test lint bench soak dist demo-data

# Without SUMO the demo still runs, on its bundled dataset.
demo: build
	-@scripts/install sumo
	@.tools/bin/tracekit demo
	@echo; echo 'For these, first: export PATH="$$PWD/.tools/bin:$$PATH"'

# -s -w leave out the debugger's tables.
build:
	@command -v go >/dev/null || { echo "Go is missing: install Go 1.26 or later (https://go.dev/dl)" >&2; exit 1; }
	go build -ldflags '-s -w' -o .tools/bin/tracekit ./cmd/tracekit

test: build lint
	scripts/apidiff
	scripts/test

lint:
	@scripts/install python-tools & downloading=$$!; scripts/install golangci-lint && wait $$downloading
	@unformatted=$$(gofmt -l $$(go list -f '{{.Dir}}' ./...)); [ -z "$$unformatted" ] || { echo "run gofmt -w on: $$unformatted" >&2; exit 1; }
	go vet ./...
	golangci-lint run
	ruff check --quiet . && ruff format --check --quiet e2e docs/examples scripts
	mypy --strict --ignore-missing-imports --untyped-calls-exclude pyarrow docs/examples scripts

# BENCH picks benchmarks by a regular expression.
BENCH ?= .
bench:
	@scripts/install sumo kafka kcat duckdb mosquitto
	TRACEKIT_SERVICES=1 go test ./e2e -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 3h

# STOPS is how many times a sender or a broker is stopped, and SEED decides which and when.
STOPS ?= 200
SEED ?= 1
soak:
	@scripts/install kafka kcat
	go test ./replay -count 1 -run ScheduleFollowsTheModel -mixes 1000
	TRACEKIT_SERVICES=1 go test ./e2e -count 1 -v -run '^TestSoak$$' -timeout 3h -soak.stops $(STOPS) -soak.seed $(SEED)

dist:
	scripts/dist

# Rebuilds the demo's network and its bundled dataset.
demo-data: build
	@scripts/install sumo
	cd internal/demo && netconvert --node-files network/motorway.nod.xml --edge-files network/motorway.edg.xml \
		--connection-files network/motorway.con.xml --proj.utm --lefthand --no-turnarounds --output-file scenario/motorway.net.xml
	sed -i.bak '/<!-- generated/,/^-->/d' internal/demo/scenario/motorway.net.xml && rm internal/demo/scenario/*.bak
	cd internal/demo && tracekit capture scenario/motorway.sumocfg --sensors scenario/sensors.yaml --no-truth --force -o dataset
