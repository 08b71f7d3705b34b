package fcd

import "time"

// personCounter counts the persons of a file, which no frame holds.
type personCounter struct {
	lastSeen map[string]time.Duration
	waiting  []appearance // read, but not yet reached by a frame
	counted  int64
}

type appearance struct {
	id   string
	time time.Duration
}

func (c *personCounter) add(id string, t time.Duration) {
	if c.lastSeen == nil {
		c.lastSeen = map[string]time.Duration{}
	}
	if _, known := c.lastSeen[id]; !known {
		c.waiting = append(c.waiting, appearance{id, t})
	}
	c.lastSeen[id] = t
}

// count returns how many were there at some time in (begin, now]. The file must have been read past now.
func (c *personCounter) count(begin, now time.Duration) int64 {
	for len(c.waiting) > 0 && c.waiting[0].time <= now {
		if c.lastSeen[c.waiting[0].id] > begin {
			c.counted++
		}
		c.waiting = c.waiting[1:]
	}
	return c.counted
}
