package pulsar

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tracekit/tracekit/internal/broker"
)

// These numbers are from PulsarApi.proto. The client keeps its generated types to itself.
const (
	// A BaseCommand has a type, and the command itself in the field of that number.
	fieldType        = 1
	commandConnect   = 2
	commandConnected = 3
	commandError     = 14

	// The fields of CommandConnect.
	fieldClientVersion   = 1
	fieldAuthData        = 3
	fieldProtocolVersion = 4
	fieldAuthMethodName  = 5

	// The fields of CommandError, and two of its codes.
	fieldErrorCode      = 2
	fieldErrorMessage   = 3
	authenticationError = 3
	authorizationError  = 4

	protocolVersion = 20
)

const (
	// handshakeTimeout allows for a broker that has just started.
	handshakeTimeout = 2 * broker.DialTimeout
	maxAnswerFrame   = 1 << 20
)

var errNotPulsar = errors.New("the answer is no frame of the protocol")

// probe connects and logs in as the client does, and returns why that fails.
// The client's own error is "connection error", whatever the cause.
func probe(ctx context.Context, e broker.Endpoint) error {
	socket, err := e.Dial(ctx)
	if err != nil {
		return err
	}
	defer socket.Close()
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = socket.Close() })

	answer, err := exchange(socket, connectCommand(e))
	if err != nil && ctx.Err() != nil {
		return e.Explain(ctx.Err())
	}
	if err != nil {
		return e.Explain(err)
	}
	switch numberField(answer, fieldType) {
	case commandConnected:
		return nil
	case commandError:
		return explainRefusal(e, bytesField(answer, commandError))
	}
	return e.Explain(errNotPulsar)
}

func explainRefusal(e broker.Endpoint, refusal []byte) error {
	if code := numberField(refusal, fieldErrorCode); code == authenticationError || code == authorizationError {
		return e.RefusedLogin()
	}
	return fmt.Errorf("the broker at %s refused the connection (%.200q): check the user and password, and see its log",
		e.URL.Host, bytesField(refusal, fieldErrorMessage))
}

func connectCommand(e broker.Endpoint) []byte {
	connect := appendBytes(nil, fieldClientVersion, []byte("tracekit"))
	connect = appendNumber(connect, fieldProtocolVersion, protocolVersion)
	if method, data := loginOf(e); method != "" {
		connect = appendBytes(connect, fieldAuthMethodName, []byte(method))
		connect = appendBytes(connect, fieldAuthData, []byte(data))
	}
	return appendBytes(appendNumber(nil, fieldType, commandConnect), commandConnect, connect)
}

// exchange sends one command and reads one. A frame is its own size, the command's size, and the command.
func exchange(socket io.ReadWriter, command []byte) ([]byte, error) {
	frame := binary.BigEndian.AppendUint32(nil, uint32(4+len(command)))
	frame = binary.BigEndian.AppendUint32(frame, uint32(len(command)))
	if _, err := socket.Write(append(frame, command...)); err != nil {
		return nil, err
	}
	var sizes struct{ Frame, Command uint32 }
	if err := binary.Read(socket, binary.BigEndian, &sizes); err != nil {
		return nil, err
	}
	if sizes.Frame > maxAnswerFrame || sizes.Command >= sizes.Frame {
		return nil, errNotPulsar
	}
	answer := make([]byte, sizes.Command)
	_, err := io.ReadFull(socket, answer)
	return answer, err
}

func appendNumber(message []byte, field protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(message, field, protowire.VarintType), value)
}

func appendBytes(message []byte, field protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, field, protowire.BytesType), value)
}

// numberField returns zero for a field that is missing.
func numberField(message []byte, field protowire.Number) uint64 {
	value, _ := protowire.ConsumeVarint(findField(message, field))
	return value
}

// bytesField returns nil for a field that is missing.
func bytesField(message []byte, field protowire.Number) []byte {
	value, _ := protowire.ConsumeBytes(findField(message, field))
	return value
}

// findField returns what follows a field's tag, or nil if the message has no such field or is malformed.
func findField(message []byte, field protowire.Number) []byte {
	for {
		number, _, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil
		}
		if number == field {
			_, _, tagSize := protowire.ConsumeTag(message)
			return message[tagSize:size]
		}
		message = message[size:]
	}
}
