//go:build dds && cgo

package dds

// A file that exports functions to C may define none there, so these stand apart.

// #include <dds/dds.h>
import "C"

import (
	"runtime/cgo"
)

//export tracekitDataAvailable
func tracekitDataAvailable(reader C.dds_entity_t, handle C.uintptr_t) {
	cgo.Handle(handle).Value().(topicOfMember).take(reader)
}

//export tracekitIncompatible
func tracekitIncompatible(handle C.uintptr_t) {
	cgo.Handle(handle).Value().(topicOfMember).warnOfIncompatibleWriter()
}
