package mqtt

import (
	"crypto/rand"
	"strconv"
	"sync"
)

// claimed has the chosen ids that this process is using, each after its broker's host.
var claimed sync.Map

// claimID returns an id for a new session. A broker hangs up on a client when another comes with its id,
// so further sessions with a chosen one get ID-2, ID-3 and so on.
func claimID(host, chosen string) (id string, release func()) {
	if chosen == "" {
		return "tracekit" + rand.Text()[:15], func() {} // Every broker must accept an id of 23 characters.
	}
	id = chosen
	for n := 2; ; n++ {
		key := [2]string{host, id}
		if _, taken := claimed.LoadOrStore(key, true); !taken {
			return id, sync.OnceFunc(func() { claimed.Delete(key) })
		}
		id = chosen + "-" + strconv.Itoa(n)
	}
}
