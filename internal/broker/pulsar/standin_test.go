package pulsar

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/tracekit/tracekit/internal/broker/brokertest"
)

// standIn speaks enough of Pulsar's protocol, and of its web service, for senders and readers.
// To the client, no topic is partitioned.
type standIn struct {
	server *brokertest.Server
	config Config
	// producerError, if set, is the code with which new producers are refused.
	producerError atomic.Pointer[string]
	// topics has the number of partitions of each topic, as the web service was told it.
	topics sync.Map
}

func start(t *testing.T) *standIn {
	s := new(standIn)
	s.topics.Store(brokertest.Topic, "1")
	s.server = brokertest.Listen(t, func(server *brokertest.Server, conn net.Conn) {
		p := &peer{standIn: s, server: server, conn: conn, topics: map[uint64]string{}}
		p.serve()
	})
	web := httptest.NewServer(http.HandlerFunc(s.serveAdmin))
	t.Cleanup(web.Close)
	s.config = Config{
		URL:  "pulsar://" + s.server.Address() + "?admin=" + web.URL,
		User: brokertest.User, Password: brokertest.Password,
	}
	return s
}

func (s *standIn) serveAdmin(w http.ResponseWriter, r *http.Request) {
	topic := path.Base(path.Dir(r.URL.Path))
	partitions, exists := s.topics.Load(topic)
	switch {
	case r.Method == http.MethodPut:
		body, _ := io.ReadAll(r.Body)
		s.topics.Store(topic, string(body))
	case !exists:
		http.NotFound(w, r)
	case r.Method == http.MethodDelete:
		s.topics.Delete(topic)
	default:
		fmt.Fprintf(w, `{"partitions": %s}`, partitions)
	}
}

// newCommand returns a BaseCommand. The client's package for that is internal, but it registers the type.
func newCommand() protoreflect.Message {
	commandType, err := protoregistry.GlobalTypes.FindMessageByName("pulsar.proto.BaseCommand")
	if err != nil {
		panic(err)
	}
	return commandType.New()
}

// peer is one connection to a standIn.
type peer struct {
	standIn *standIn
	server  *brokertest.Server
	conn    net.Conn
	topics  map[uint64]string // by producer
	entries atomic.Uint64
}

// write sends a command that is given in Protobuf's text format.
func (p *peer) write(payload []byte, format string, args ...any) {
	command := newCommand().Interface()
	if err := prototext.Unmarshal(fmt.Appendf(nil, format, args...), command); err != nil {
		panic(err)
	}
	data, _ := proto.Marshal(command)
	sizes := binary.BigEndian.AppendUint32(nil, uint32(4+len(data)+len(payload)))
	sizes = binary.BigEndian.AppendUint32(sizes, uint32(len(data)))
	_, _ = p.conn.Write(slices.Concat(sizes, data, payload))
}

// request is a command from the client.
type request struct {
	name    protoreflect.Name // that of its field in BaseCommand
	body    protoreflect.Message
	payload []byte
}

func (r request) field(name protoreflect.Name) protoreflect.Value {
	return r.body.Get(r.body.Descriptor().Fields().ByName(name))
}

func (p *peer) read() (request, error) {
	var sizes struct{ Frame, Command uint32 }
	if err := binary.Read(p.conn, binary.BigEndian, &sizes); err != nil {
		return request{}, err
	}
	data := make([]byte, sizes.Frame-4)
	if _, err := io.ReadFull(p.conn, data); err != nil {
		return request{}, err
	}
	command := newCommand()
	if err := proto.Unmarshal(data[:sizes.Command], command.Interface()); err != nil {
		return request{}, err
	}
	fields := command.Descriptor().Fields()
	field := fields.ByNumber(protoreflect.FieldNumber(command.Get(fields.ByName("type")).Enum()))
	return request{name: field.Name(), body: command.Get(field).Message(), payload: data[sizes.Command:]}, nil
}

func (p *peer) serve() {
	for {
		r, err := p.read()
		if err != nil {
			return
		}
		switch r.name {
		case "connect":
			p.logIn(r)
		case "partitionMetadata":
			p.write(nil, `type: PARTITIONED_METADATA_RESPONSE partitionMetadataResponse {request_id: %v}`,
				r.field("request_id"))
		case "lookupTopic":
			p.write(nil, `type: LOOKUP_RESPONSE lookupTopicResponse {request_id: %v response: Connect
				brokerServiceUrl: "pulsar://%s"}`, r.field("request_id"), p.server.Address())
		case "producer":
			p.addProducer(r)
		case "send":
			p.receive(r)
		case "subscribe":
			p.server.Subscribe(r.field("topic").String(), func(message []byte) {
				p.write(message, `type: MESSAGE message {consumer_id: %v message_id {ledgerId: 1 entryId: %d}}`,
					r.field("consumer_id"), p.entries.Add(1))
			})
			fallthrough
		case "unsubscribe", "close_producer", "close_consumer":
			p.write(nil, `type: SUCCESS success {request_id: %v}`, r.field("request_id"))
		}
	}
}

func (p *peer) logIn(r request) {
	data := string(r.field("auth_data").Bytes())
	user, password, _ := strings.Cut(data, ":")
	if r.field("auth_method_name").String() == "token" {
		user, password = brokertest.User, data
	}
	if p.server.Admits(user, password) {
		p.write(nil, `type: CONNECTED connected {server_version: "stand-in" protocol_version: 20}`)
	} else {
		p.write(nil, `type: ERROR error {request_id: 0 error: AuthenticationError message: "no"}`)
	}
}

func (p *peer) addProducer(r request) {
	if code := p.standIn.producerError.Load(); code != nil {
		p.write(nil, `type: ERROR error {request_id: %v error: %s message: "not now"}`, r.field("request_id"), *code)
		return
	}
	p.topics[r.field("producer_id").Uint()] = r.field("topic").String()
	p.write(nil, `type: PRODUCER_SUCCESS producer_success {request_id: %v producer_name: "p"}`, r.field("request_id"))
}

func (p *peer) receive(r request) {
	// A payload is a magic number, a checksum, the size of the metadata, the metadata and the value.
	value := r.payload[10+binary.BigEndian.Uint32(r.payload[6:]):]
	producer, sequence := r.field("producer_id"), r.field("sequence_id")
	switch p.server.Receive(p.topics[producer.Uint()], value, r.payload) {
	case brokertest.Accept:
		p.write(nil, `type: SEND_RECEIPT send_receipt {producer_id: %v sequence_id: %v
			message_id {ledgerId: 1 entryId: %d}}`, producer, sequence, p.entries.Add(1))
	case brokertest.Refuse:
		p.write(nil, `type: SEND_ERROR send_error {producer_id: %v sequence_id: %v error: PersistenceError
			message: %q}`, producer, sequence, brokertest.Reason)
	case brokertest.Ignore:
	}
}
