//go:build race

package pulsar

func init() {
	clientRace = "pulsar-client-go 0.20 has a data race of its own: " +
		"on reconnecting it rewrites a producer's name and encryptor while its sending goroutine reads them"
}
