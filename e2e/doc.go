// Package e2e tests the built program against real SUMO and real Kafka, and
// judges it by outside witnesses: SUMO's own output, kcat and DuckDB.
//
// Its tests skip unless TRACEKIT_SERVICES is set, as "make test" does.
package e2e
