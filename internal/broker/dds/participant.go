//go:build dds && cgo

package dds

/*
#cgo LDFLAGS: -lddsc
#include <stdlib.h>
#include <dds/dds.h>
#include <dds/ddsrt/log.h>
#include "message.h"

extern void tracekitLogged(void *, dds_log_data_t *);
*/
import "C"

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/tracekit/tracekit/internal/broker"
)

const (
	// A new participant is taken to know the others once it has learned nothing new for discoveryQuiet.
	discoveryQuiet = 700 * time.Millisecond
	pollInterval   = 10 * time.Millisecond
	// blockingTime bounds each wait within Cyclone, which no context can end.
	blockingTime = 500 * time.Millisecond
)

// lastLog has Cyclone's latest complaint, which it would otherwise print.
var lastLog atomic.Pointer[string]

//export tracekitLogged
func tracekitLogged(_ unsafe.Pointer, data *C.dds_log_data_t) {
	lastLog.Store(new(strings.TrimSpace(C.GoStringN(data.message, C.int(data.size)))))
}

var captureLog = sync.OnceFunc(func() { C.dds_set_log_sink(C.dds_log_write_fn_t(C.tracekitLogged), nil) })

// check turns one of Cyclone's negative results into an error.
func check(result C.dds_return_t) error {
	if result >= 0 {
		return nil
	}
	cause := C.GoString(C.dds_strretcode(result))
	if logged := lastLog.Swap(nil); logged != nil {
		cause += ": " + *logged
	}
	return errors.New(cause)
}

// role keeps a process's writers apart from its readers. Cyclone would otherwise hand messages from one to the
// other in memory, and a benchmark would measure no network.
type role int

const (
	writing role = iota
	reading
)

type participantKey struct {
	network
	role role
}

// participant is an instance of Cyclone, with sockets and threads of its own.
type participant struct {
	key            participantKey
	domain, entity C.dds_entity_t
	// The lock of participants guards these.
	users int
	// endpoints has the writers or the readers of each topic.
	endpoints map[string][]C.dds_entity_t
}

// participants has those that are in use.
var participants = struct {
	sync.Mutex
	byKey map[participantKey]*participant
	// made numbers Cyclone's instances. Others see the domain that their settings give.
	made C.dds_domainid_t
}{byKey: map[participantKey]*participant{}}

// join returns a participant that knows the domain's other members. leave undoes it.
func (n network) join(ctx context.Context, r role) (*participant, error) {
	participants.Lock()
	defer participants.Unlock()
	key := participantKey{n, r}
	if participants.byKey[key] == nil {
		participants.made++
		p, err := newParticipant(ctx, key, participants.made)
		if err != nil {
			return nil, err
		}
		participants.byKey[key] = p
	}
	p := participants.byKey[key]
	p.users++
	return p, nil
}

func (p *participant) leave() {
	participants.Lock()
	defer participants.Unlock()
	p.users--
	if p.users == 0 {
		delete(participants.byKey, p.key)
		C.dds_delete(p.domain)
	}
}

func newParticipant(ctx context.Context, key participantKey, instance C.dds_domainid_t) (*participant, error) {
	captureLog()
	settings := C.CString(strings.TrimPrefix(os.Getenv("CYCLONEDDS_URI")+","+key.settings(), ","))
	defer C.free(unsafe.Pointer(settings))
	p := &participant{key: key, endpoints: map[string][]C.dds_entity_t{}}
	p.domain = C.dds_create_domain(instance, settings)
	if err := check(p.domain); err != nil {
		return nil, fmt.Errorf("cannot join DDS domain %d at %s (%w): "+
			"check that the address is one of this machine's own, and $CYCLONEDDS_URI", key.domain, key.host, err)
	}
	p.entity = C.dds_create_participant(instance, nil, nil)
	err := check(p.entity)
	if err == nil {
		err = p.awaitDiscovery(ctx)
	}
	if err != nil {
		C.dds_delete(p.domain)
		return nil, fmt.Errorf("cannot join DDS domain %d: %w", key.domain, err)
	}
	return p, nil
}

// awaitDiscovery keeps a writer from sending its first messages past a reader that it has yet to hear of.
func (p *participant) awaitDiscovery(ctx context.Context) error {
	var announcements []C.dds_entity_t
	for _, topic := range []C.dds_entity_t{C.DDS_BUILTIN_TOPIC_DCPSPARTICIPANT, C.DDS_BUILTIN_TOPIC_DCPSSUBSCRIPTION} {
		reader := C.dds_create_reader(p.entity, topic, nil, nil)
		if err := check(reader); err != nil {
			return err
		}
		defer C.dds_delete(reader)
		announcements = append(announcements, reader)
	}
	began := time.Now()
	learned := began
	return broker.Poll(ctx, pollInterval, func() bool {
		for _, reader := range announcements {
			var status C.uint32_t
			C.dds_take_status(reader, &status, C.DDS_DATA_AVAILABLE_STATUS)
			if status != 0 {
				learned = time.Now()
			}
		}
		return time.Since(learned) > discoveryQuiet || time.Since(began) > broker.DialTimeout
	})
}

// endpoint is a writer or a reader, and the handle on its topic.
type endpoint struct {
	name          string
	topic, entity C.dds_entity_t
}

// open returns a writer or a reader, as the participant's role is. listener may be nil.
func (p *participant) open(name string, isReliable bool, listener *C.dds_listener_t) (endpoint, error) {
	e := endpoint{name: topicName(name)}
	text := C.CString(e.name)
	defer C.free(unsafe.Pointer(text))
	e.topic = C.dds_create_topic(p.entity, &C.tracekit_Message_desc, text, nil, nil)
	if err := check(e.topic); err != nil {
		return e, fmt.Errorf("cannot make the DDS topic %s (%w): choose another name", e.name, err)
	}
	qos := C.dds_create_qos()
	defer C.dds_delete_qos(qos)
	var reliability C.dds_reliability_kind_t = C.DDS_RELIABILITY_BEST_EFFORT
	if isReliable {
		reliability = C.DDS_RELIABILITY_RELIABLE
	}
	C.dds_qset_reliability(qos, reliability, C.dds_duration_t(blockingTime))
	C.dds_qset_history(qos, C.DDS_HISTORY_KEEP_ALL, 0)
	if p.key.role == writing {
		e.entity = C.dds_create_writer(p.entity, e.topic, qos, listener)
	} else {
		e.entity = C.dds_create_reader(p.entity, e.topic, qos, listener)
	}
	if err := check(e.entity); err != nil {
		C.dds_delete(e.topic)
		return e, fmt.Errorf("cannot use the DDS topic %s: %w", e.name, err)
	}
	participants.Lock()
	defer participants.Unlock()
	p.endpoints[e.name] = append(p.endpoints[e.name], e.entity)
	return e, nil
}

func (p *participant) close(e endpoint) {
	participants.Lock()
	p.endpoints[e.name] = slices.DeleteFunc(p.endpoints[e.name], func(id C.dds_entity_t) bool { return id == e.entity })
	participants.Unlock()
	C.dds_delete(e.entity)
	C.dds_delete(e.topic)
}

// readersOf returns how many readers a writer knows.
func readersOf(writer C.dds_entity_t) int {
	return int(C.dds_get_matched_subscriptions(writer, nil, 0))
}

// awaitMatches waits until this process's own writers and readers of a topic all know each other.
func (n network) awaitMatches(ctx context.Context, topic string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, broker.ReadyTimeout,
		fmt.Errorf("the writers and readers of %s have not found each other within %s: "+
			"check $CYCLONEDDS_URI, and that no firewall stops UDP", topic, broker.ReadyTimeout))
	defer cancel()
	return broker.Poll(ctx, pollInterval, func() bool {
		participants.Lock()
		defer participants.Unlock()
		from, to := participants.byKey[participantKey{n, writing}], participants.byKey[participantKey{n, reading}]
		if from == nil || to == nil {
			return true
		}
		writers, readers := from.endpoints[topic], to.endpoints[topic]
		missesReader := func(writer C.dds_entity_t) bool { return readersOf(writer) < len(readers) }
		missesWriter := func(reader C.dds_entity_t) bool {
			return int(C.dds_get_matched_publications(reader, nil, 0)) < len(writers)
		}
		return !slices.ContainsFunc(writers, missesReader) && !slices.ContainsFunc(readers, missesWriter)
	})
}

// settings returns Cyclone's. On loopback nothing is multicast, and others are looked for on that address alone.
func (n network) settings() string {
	general := fmt.Sprintf(`<Interfaces><NetworkInterface address="%s"/></Interfaces>`, n.host)
	discovery := fmt.Sprintf(`<ExternalDomainId>%d</ExternalDomainId>`, n.domain)
	if n.host.IsLoopback() {
		general += `<AllowMulticast>false</AllowMulticast>`
		discovery += fmt.Sprintf(`<ParticipantIndex>auto</ParticipantIndex>`+
			`<MaxAutoParticipantIndex>40</MaxAutoParticipantIndex><Peers><Peer address="%s"/></Peers>`, n.host)
	}
	return "<General>" + general + "</General><Discovery>" + discovery + "</Discovery>"
}
