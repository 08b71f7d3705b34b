//go:build unix

package e2e

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tracekit/tracekit/internal/fixture"
)

// seaweed starts a real S3 server on loopback with one bucket, and returns its address.
func seaweed(t *testing.T) string {
	need(t, "weed")
	dir := t.TempDir()
	identities := filepath.Join(dir, "s3.json")
	writeFile(t, identities, `{"identities": [
		{"name": "test", "credentials": [{"accessKey": "test", "secretKey": "test-secret"}],
		"actions": ["Admin", "Read", "Write", "List"]},
		{"name": "writer", "credentials": [{"accessKey": "writer", "secretKey": "writer-secret"}],
		"actions": ["Write"]}]}`)
	args := []string{"server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-s3", "-s3.config=" + identities, "-s3.port.iceberg=0",
		"-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.minFreeSpace=0"}
	ports := map[string]string{}
	for _, part := range []string{"master", "volume", "filer", "s3"} {
		ports[part] = freePort(t)
		args = append(args, "-"+part+".port="+ports[part], "-"+part+".port.grpc="+freePort(t))
	}
	weed := command{program: "weed", dir: dir}.start(t, args...)
	address := "127.0.0.1:" + ports["s3"]
	eventually(t, "SeaweedFS has a bucket", func() bool {
		weed.isRunning(t)
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		if err != nil {
			return false
		}
		_ = conn.Close()
		bucket := "http://127.0.0.1:" + ports["filer"] + "/buckets/traffic/"
		request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, bucket, nil))
		response, err := http.DefaultClient.Do(request)
		return err == nil && response.Body.Close() == nil && response.StatusCode < 300
	})
	return address
}

// cutOnce relays to an address, and once cuts the connection that takes the answers past some bytes.
func cutOnce(t *testing.T, address string, after int64) (relay string, passed *atomic.Int64, cut *atomic.Bool) {
	listener := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	t.Cleanup(func() { _ = listener.Close() })
	passed, cut = new(atomic.Int64), new(atomic.Bool)
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go func(client net.Conn) {
				defer client.Close()
				server, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
				if err != nil {
					return
				}
				go func() { _, _ = io.Copy(server, client); _ = server.Close() }()
				for buf := make([]byte, 4096); ; {
					n, err := server.Read(buf)
					_, _ = client.Write(buf[:n])
					if err != nil || passed.Add(int64(n)) > after && cut.CompareAndSwap(false, true) {
						return
					}
				}
			}(client)
		}
	}()
	return listener.Addr().String(), passed, cut
}

func TestPackServeFetchReplay(t *testing.T) {
	dataset, dir := wheel.noisy(t), t.TempDir()
	digest, want, pack := manifest(t, dataset).Digest, expected(t, dataset), filepath.Join(dir, "hour.zip")
	tracekit(t).ok(t, "pack", dataset, "-o", pack, "--title", "An hour")
	matches(t, command{program: "python3"}.ok(t, "-m", "zipfile", "-t", pack), `\ADone testing`)
	size := must(os.Stat(pack)).Size()
	web := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer web.Close()
	s3 := seaweed(t)
	user := func(endpoint, secret string) command {
		return command{program: binary(t), env: []string{
			"TRACEKIT_CACHE=" + t.TempDir(), "AWS_ENDPOINT_URL=http://" + endpoint,
			"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=" + secret, "AWS_EC2_METADATA_DISABLED=true",
		}}
	}
	publisher := user(s3, "test-secret")
	publisher.ok(t, "push", pack, "s3://traffic/an hour.zip")
	publisher.ok(t, "push", dataset, "s3://traffic/folder")
	publisher.start(t, "push", bundled, "s3://traffic/folder").exits(t, 1, "already exists")
	user(s3, "wrong").start(t, "info", "s3://traffic/an hour.zip").exits(t, 1, "403.*credentials")

	for _, c := range []struct{ server, url string }{
		{web.Listener.Addr().String(), "http://RELAY/hour.zip"},
		{s3, "s3://traffic/an hour.zip"},
		{s3, "s3://traffic/folder"},
	} {
		relay, passed, cut := cutOnce(t, c.server, size/2)
		reader, url, fetched := user(relay, "test-secret"), strings.Replace(c.url, "RELAY", relay, 1), output(t)
		matches(t, reader.ok(t, "info", url, "--json"), digest)
		between(t, "bytes for info", float64(passed.Load()), 1, 200e3)
		reader.ok(t, "fetch", url, "-o", fetched, "--digest", digest)
		matches(t, reader.ok(t, "verify", fetched), "is sound", digest)
		expected(t, fetched).equals(t, want)
		printed(t, reader.ok(t, "replay", url, "--rate", "max", "--digest", digest)).equals(t, want)
		between(t, "bytes in all, for each of the dataset", float64(passed.Load())/float64(size), 1, 1.15)
		if !cut.Load() {
			t.Errorf("%s: the connection was never cut", c.url)
		}
	}
}

func TestDocsExamples(t *testing.T) {
	python := filepath.Join(root, ".tools", "python", "bin", "python")
	need(t, python, "duckdb")
	for _, dataset := range []string{bundled, fixture.Dataset(t, 320).Path()} {
		printed := command{program: python}.ok(t, filepath.Join(root, "docs", "examples", "digest.py"), dataset)
		matches(t, printed, manifest(t, dataset).Digest)
	}

	dir := t.TempDir()
	copyFolder(t, bundled, filepath.Join(dir, "demo", "dataset"))
	var answers []string
	for _, block := range fencedBlock.FindAllStringSubmatch(readFile(t, filepath.Join(root, "docs", "reading.md")), -1) {
		run, args := command{program: python, dir: dir, stdin: block[2]}, []string{"-"}
		switch block[1] {
		case "sql":
			run.program, args = "duckdb", []string{"-csv", "-noheader"}
		case "go":
			run.program, args = filepath.Join(dir, "example"), nil
			writeFile(t, run.program+".go", "%s", block[2])
			command{program: "go", dir: root, env: []string{"CGO_ENABLED=0"}}.
				ok(t, "build", "-o", run.program, run.program+".go")
		}
		answers = append(answers, strings.TrimSpace(run.ok(t, args...)))
	}
	if len(answers) != 3 || answers[0] != answers[1] || answers[0] != answers[2] || decode[float64](t, answers[0]) < 5 {
		t.Errorf("the examples print %q", answers)
	}
}

// distribution returns the folder that scripts/dist fills for this machine's platform.
func distribution(t *testing.T) string {
	need(t, "tar", "python3")
	return once(t, "dist", func(dir string) {
		platform := "PLATFORMS=" + runtime.GOOS + "/" + runtime.GOARCH
		command{program: filepath.Join(root, "scripts", "dist"), env: []string{platform}}.ok(t, dir)
	})
}

func TestInstalledProgramsRunTheDemo(t *testing.T) {
	need(t, "git")
	dir := t.TempDir()
	shell := command{program: "bash", dir: dir, env: []string{
		"ROOT=" + root, "GOBIN=" + dir, "CGO_ENABLED=0", "DIST=" + distribution(t),
	}}
	shell.ok(t, "-ec", `(cd "$DIST"; sha256sum -c SHA256SUMS)
		tar -xzf "$DIST"/*.tar.gz --strip-components 1 --one-top-level=archive
		git clone -q "file://$ROOT" clone; (cd clone; go install -trimpath ./cmd/tracekit); rm -rf clone`)
	for _, program := range []string{"archive/tracekit", "tracekit"} {
		matches(t, command{program: filepath.Join(dir, program), dir: t.TempDir()}.ok(t, "demo"), "messages came back")
	}
	// One library that looks methods up by name would add 8 MB. docs/architecture.md says how to find it.
	if size := must(os.Stat(filepath.Join(dir, "archive/tracekit"))).Size(); size >= 45e6 {
		t.Errorf("the program has %d bytes, and should stay under 45 MB", size)
	}
}
