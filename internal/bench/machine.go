package bench

import (
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"
	"github.com/shirou/gopsutil/v4/process"

	"github.com/tracekit/tracekit/internal/base/version"
)

// Machine is the hardware and software of a sender or reader.
type Machine struct {
	CPU         string `json:"cpu"`
	Cores       int    `json:"cores"`
	MemoryBytes int64  `json:"memory_bytes"`
	System      string `json:"system"`
	// Versions has those of tracekit, Go and the brokers' clients.
	Versions map[string]string `json:"versions"`
}

var clientLibraries = map[string]string{
	"github.com/twmb/franz-go": "franz-go", "github.com/eclipse/paho.golang": "paho", "github.com/Azure/go-amqp": "go-amqp", "github.com/apache/pulsar-client-go": "pulsar-client-go",
}

// thisMachine leaves out what the system does not tell.
var thisMachine = sync.OnceValue(func() Machine {
	m := Machine{
		Cores: runtime.GOMAXPROCS(0), System: runtime.GOOS + "/" + runtime.GOARCH,
		Versions: map[string]string{"tracekit": version.Number, "go": strings.TrimPrefix(runtime.Version(), "go")},
	}
	if info, _ := cpu.Info(); len(info) > 0 {
		m.CPU = info[0].ModelName
	}
	if memory, err := mem.VirtualMemory(); err == nil {
		m.MemoryBytes = int64(memory.Total)
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if name := clientLibraries[module.Path]; name != "" {
				m.Versions[name] = module.Version
			}
		}
	}
	return m
})

// usage is processor time so far, in seconds: ours, and the whole machine's idle time.
type usage struct{ ours, idle float64 }

func readUsage() (u usage) {
	if times, err := (&process.Process{Pid: int32(os.Getpid())}).Times(); err == nil {
		u.ours = times.User + times.System
	}
	if times, _ := cpu.Times(false); len(times) > 0 {
		u.idle = times[0].Idle + times[0].Iowait
	}
	return u
}

// since returns how many cores we used, and whether we were short of them: we
// had nearly all that we may, or the larger part of a machine with none to spare.
func (u usage) since(before usage, elapsed time.Duration) (cores float64, starved bool) {
	cores, idle := (u.ours-before.ours)/elapsed.Seconds(), (u.idle-before.idle)/elapsed.Seconds()
	all := float64(runtime.NumCPU())
	return cores, elapsed > 200*time.Millisecond && (cores > 0.9*float64(runtime.GOMAXPROCS(0)) || idle < 0.1*all && cores > (all-idle)/2)
}
