package broker

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/broker/auth"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
)

// Settings are what a user can ask of a broker, besides its address. The zero value asks for nothing.
// A setting that is given takes the place of the same one in Access.ConfigFile.
type Settings struct {
	// Access says how to get in. It is a pointer because it keeps the files that it has read.
	Access *auth.Access

	// Compression is CODEC or CODEC:LEVEL.
	Compression string
	// Acks says who must acknowledge a message: all, 1 or 0.
	Acks string
	// QoS is MQTT's quality of service: 0, 1 or 2.
	QoS string
	// Path is the way to produce to Kafka: batches or records.
	Path string
	// Linger, BatchBytes and RequestBytes are pointers because zero, too, takes the place of a file's value.
	Linger                   *time.Duration
	BatchBytes, RequestBytes *int
	// Connections is how many to open to each node.
	Connections int
	// Replication is that of new topics.
	Replication int
	// SchemaRegistry is a URL. Open passes it on to the replay's options, with any login from the file.
	SchemaRegistry string

	// Note, if set, is told what the user may like to know, and Warn what may not be as they meant it.
	Note, Warn func(string)
}

// ForSecond returns the settings for a second broker of the same run, which gets no tuning. It may be somebody
// else's, so it gets the first one's credentials only if it has the same address and no properties file of its own.
func (s Settings) ForSecond(configFile string, sameAddress bool) Settings {
	second := Settings{Access: &auth.Access{ConfigFile: configFile}, Note: s.Note, Warn: s.Warn}
	if sameAddress && configFile == "" {
		second.Access = s.Access
	}
	return second
}

// Request is what [Open] hands to a kind of broker.
type Request struct {
	Address  string
	Settings Settings
	// Properties are the client properties of Settings.Access, in a copy that the broker may take from.
	Properties auth.Properties
	// Options are those of the replay that the broker is for.
	Options replay.Options
}

// ErrNoAddress says that the settings are sound, but that neither the address nor a file names a broker.
var ErrNoAddress = errors.New("no broker is named")

// UsageError is a mistake in what was asked for, as opposed to a failure such as a file that cannot be read.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }
func (e UsageError) Unwrap() error { return e.Err }

// Misuse joins some errors into a [UsageError]. It returns nil if all are nil.
func Misuse(errs ...error) error {
	if err := errors.Join(errs...); err != nil {
		return UsageError{err}
	}
	return nil
}

// Open returns the broker at an address. It reads the files that the settings name, and checks all that needs
// no network. An empty address leaves it to the properties file to name the broker, and "-" names none.
//
// options are those of the replay that will be sent, or nil. Open refuses those that the broker does not support,
// and completes them with the schema registry and, for a broker that has no partitions, the partitioner.
func Open(address string, settings Settings, options *replay.Options) (Broker, error) {
	sends := options != nil
	if !sends {
		options = new(replay.Options)
	}
	if settings.Access == nil {
		settings.Access = new(auth.Access)
	}
	settings.Note = OrDiscard(settings.Note)
	settings.Warn = OrDiscard(settings.Warn)

	properties, err := settings.Access.Properties()
	if err != nil {
		return nil, err
	}
	if settings.SchemaRegistry != "" {
		properties["schema.registry.url"] = settings.SchemaRegistry
	}
	if settings.SchemaRegistry != "" || options.Format == replay.Avro || options.Format == replay.Protobuf {
		registry, err := settings.Access.TakeRegistry(properties)
		if err != nil {
			return nil, err
		}
		options.SchemaRegistry = registry.URL
		options.RegistryClient = registry.Client
		options.LookUpSchemas = registry.LookUpOnly
	}
	if sends && settings.Access.IsForRegistry() && options.SchemaRegistry == "" {
		return nil, Misuse(errors.New("the --registry flags go with --schema-registry URL"))
	}

	kind, err := KindOf(address)
	if err != nil {
		return nil, err
	}
	request := Request{Address: address, Settings: settings, Properties: properties, Options: *options}
	if err := kind.Require(request.features()...); err != nil {
		return nil, err
	}
	if !kind.Has(Partitions) {
		options.Partitioner = replay.Single // Shards then share out the keys, and not the partitions.
	}
	b, err := kind.Open(request)
	if err != nil {
		return nil, err
	}
	if err := request.checkLevels(kind); err != nil {
		return nil, Misuse(err)
	}
	return b, nil
}

// checkLevels refuses slashes in the options' topics if the kind has no use for them. The replay checks the rest.
func (r Request) checkLevels(kind *Kind) error {
	o := r.Options
	names := slices.Concat(slices.Collect(maps.Values(o.Topics)), slices.Collect(maps.Values(o.OwnTopics)))
	if len(names) == 0 {
		names = wire.Topics[:1]
	}
	for _, name := range slices.Sorted(slices.Values(names)) {
		name = o.TopicPrefix + name
		if err := kind.CheckTopic(name); err != nil && wire.CheckLevels(name) == nil {
			return err
		}
	}
	return nil
}

// OpenRequired is Open for work that cannot do without a broker. flag is the one that should give the address.
func OpenRequired(flag, address string, settings Settings, options *replay.Options) (Broker, error) {
	b, err := Open(address, settings, options)
	if errors.Is(err, ErrNoAddress) {
		return nil, Misuse(fmt.Errorf("name a broker with --%s HOST:PORT; "+
			"tracekit broker serves one to try with", flag))
	}
	return b, err
}

// features lists what the request needs. A value that every broker has anyway, such as no compression, needs nothing.
func (r Request) features() []Feature {
	s, o := r.Settings, r.Options
	var needed []Feature
	need := func(feature Feature, asked bool) {
		if asked {
			needed = append(needed, feature)
		}
	}
	need(QoS, s.QoS != "")
	need(AckLevels, s.Acks != "")
	need(RequestBytes, s.RequestBytes != nil)
	need(Paths, s.Path != "")
	need(Connections, s.Connections != 0)
	need(Replication, s.Replication != 0)
	need(Resume, o.Resume != "")
	need(SASL, s.Access.AsksForSASL())
	need(ClientID, s.Access.ClientID != "")
	need(Compression, s.Compression != "" && s.Compression != "none")
	need(Linger, s.Linger != nil && *s.Linger != 0)
	need(BatchBytes, s.BatchBytes != nil)
	need(Partitions, o.Partitions != 0)
	need(Partitioner, o.Partitioner != "" && o.Partitioner != replay.BySensor)
	need(EventTimestamps, o.RecordTime == replay.AtEvent)
	return needed
}

// CheckLinger refuses a linger that would hold messages back until the replay gives up on them.
func (r Request) CheckLinger(linger time.Duration) error {
	if linger >= cmp.Or(r.Options.Timeout, replay.DefaultTimeout) {
		return errors.New("--linger must be shorter than --timeout")
	}
	return nil
}

// Login returns the user, password and TLS settings for a broker whose address is a URL of some protocol.
// If there is a user but no password, the password comes from the environment.
func (r Request) Login(protocol *Protocol) (auth.Login, error) {
	login, err := r.Properties.TakeLogin()
	if err != nil {
		return login, err
	}
	// A wrong address is left for the broker's own check to report.
	if e, err := protocol.Parse(r.Address, login); err == nil && e.User != "" && e.Password == "" {
		login.Password = auth.EnvironmentPassword()
	}
	return login, nil
}

// OrDiscard returns tell, or in place of nil a function that does nothing.
func OrDiscard(tell func(string)) func(string) {
	if tell == nil {
		return func(string) {}
	}
	return tell
}
