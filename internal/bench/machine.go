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
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
)

// ThisMachine describes this machine, and leaves out what the system does not tell.
var ThisMachine = sync.OnceValue(func() result.Machine {
	m := result.Machine{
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
			for _, kind := range broker.Kinds() {
				if module.Path == kind.Client.Module {
					m.Versions[kind.Client.Name] = module.Version
				}
			}
		}
	}
	return m
})

// cpuTimes has this process's processor time so far and the whole machine's idle time, in seconds.
type cpuTimes struct{ ours, idle float64 }

func readCPUTimes() cpuTimes {
	var t cpuTimes
	self := &process.Process{Pid: int32(os.Getpid())}
	if times, err := self.Times(); err == nil {
		t.ours = times.User + times.System
	}
	if times, _ := cpu.Times(false); len(times) > 0 {
		t.idle = times[0].Idle + times[0].Iowait
	}
	return t
}

// since returns how many cores we have used since an earlier reading, and whether we were short of them. We were if
// we used nearly all that we may, or the larger part of a machine that had none to spare.
func (t cpuTimes) since(before cpuTimes, elapsed time.Duration) (cores float64, starved bool) {
	const shortest = 200 * time.Millisecond // The system's counters are too coarse for less.
	cores = (t.ours - before.ours) / elapsed.Seconds()
	idle := (t.idle - before.idle) / elapsed.Seconds()
	all := float64(runtime.NumCPU())
	usedOurShare := cores > 0.9*float64(runtime.GOMAXPROCS(0))
	filledMachine := idle < 0.1*all && cores > (all-idle)/2
	return cores, elapsed > shortest && (usedOurShare || filledMachine)
}
