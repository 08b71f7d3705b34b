//go:build linux

package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/tracekit/tracekit/internal/base/version"
)

var deployExamples = filepath.Join(root, "examples", "deploy")

// container runs the image with nothing of this machine but its network and kernel.
type container struct {
	rootfs  string
	Process struct {
		User      struct{ UID, GID int }
		Args, Env []string
		Cwd       string
	}
}

// unpackImage has umoci check the image, and turn it into a root and the settings of a runtime.
func unpackImage(t *testing.T) container {
	need(t, "umoci", "bwrap")
	dir := once(t, "image", func(dir string) {
		check(t, os.MkdirAll(filepath.Join(dir, "layout"), 0o777))
		command{program: "bash", dir: dir}.ok(t, "-ec", `tar -C layout -xf "$0"/*.oci.tar
			umoci unpack --rootless --image "layout:$1" bundle`, distribution(t), version.Number)
	})
	c := decode[container](t, readFile(t, filepath.Join(dir, "bundle", "config.json")))
	c.rootfs = filepath.Join(dir, "bundle", "rootfs")
	return c
}

// start gives it a read-only root, and a /tmp of its own.
func (c container) start(t *testing.T, mounts, env []string, args ...string) *process {
	p := c.Process
	options := []string{
		"--unshare-user", "--uid", strconv.Itoa(p.User.UID), "--gid", strconv.Itoa(p.User.GID), "--die-with-parent",
		"--ro-bind", c.rootfs, "/", "--tmpfs", "/tmp", "--chdir", p.Cwd, "--clearenv",
	}
	for _, variable := range slices.Concat(p.Env, env) {
		name, value, _ := strings.Cut(variable, "=")
		options = append(options, "--setenv", name, value)
	}
	return command{program: "bwrap"}.start(t, slices.Concat(options, mounts, p.Args, args)...)
}

func packed(t *testing.T) string {
	return once(t, "packed", func(dir string) {
		check(t, os.MkdirAll(dir, 0o777))
		tracekit(t).ok(t, "pack", bundled, "-o", filepath.Join(dir, "dataset.zip"))
	})
}

func TestTheImageReplaysAPackInARootOfItsOwn(t *testing.T) {
	c := unpackImage(t)
	if c.Process.User.UID == 0 || c.Process.User.GID == 0 {
		t.Errorf("it runs as %+v", c.Process.User)
	}
	p := c.start(t, []string{"--ro-bind", packed(t), "/data"}, []string{"TRACEKIT_RATE=max"}, "replay", "dataset.zip")
	printed(t, p.exits(t, 0).stdout.String()).equals(t, expected(t, bundled))
	image := must(filepath.Glob(filepath.Join(distribution(t), "*.oci.tar")))[0]
	between(t, "the image's MB", float64(must(os.Stat(image)).Size())/1e6, 1, 20)
}

func TestTheJobsShardsSurviveALostPod(t *testing.T) {
	c, kafka, prefix := unpackImage(t), kafkaCluster(t, "1"), newPrefix()
	var job struct {
		Spec struct {
			Completions int
			Template    struct {
				Spec struct {
					Containers []struct {
						Args []string
						Env  []struct{ Name, Value string }
					}
				}
			}
		}
	}
	check(t, yaml.Unmarshal([]byte(readFile(t, filepath.Join(deployExamples, "job.yaml"))), &job))
	spec := job.Spec.Template.Spec.Containers[0]
	server := httptest.NewServer(http.FileServer(http.Dir(packed(t))))
	defer server.Close()
	var env []string
	for _, variable := range spec.Env {
		env = append(env, variable.Name+"="+variable.Value)
	}
	env = append(env, "TRACEKIT_TO="+kafka.brokers, "TRACEKIT_TOPIC_PREFIX="+prefix, "TRACEKIT_LISTEN=127.0.0.1:0")
	startPod := func(index int) *process {
		expand := strings.NewReplacer("$(DATASET)", server.URL+"/dataset.zip", "$(JOB_COMPLETION_INDEX)", fmt.Sprint(index))
		return c.start(t, nil, env, strings.Fields(expand.Replace(strings.Join(spec.Args, " ")))...)
	}
	var pods []*process
	for index := range job.Spec.Completions {
		pods = append(pods, startPod(index))
	}
	lost := monitoredOf(t, pods[0])
	eventually(t, "it has sent some", func() bool { return lost.status(t).Acknowledged > 1500 })
	lost.kill()
	pods[0] = startPod(0)
	for _, pod := range pods {
		pod.exits(t, 0)
	}
	matches(t, pods[0].stdout.String(), "Resumed after")
	kafka.read(t, prefix).equals(t, expected(t, bundled))
}

// startKubernetes runs the API server alone, which validates and runs nothing. It returns a function that posts to it.
func startKubernetes(t *testing.T) func(path, body string) (status int, answer string) {
	need(t, "kube-apiserver", "etcd", "openssl")
	dir, port := t.TempDir(), freePort(t)
	etcd := "http://127.0.0.1:" + freePort(t)
	command{program: "etcd", dir: dir}.start(t, "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", "http://127.0.0.1:"+freePort(t))
	command{program: "openssl", dir: dir}.ok(t, "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=api",
		"-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "cert.pem")
	writeFile(t, filepath.Join(dir, "tokens"), "made-up,tester,1,system:masters\n")
	server := command{program: "kube-apiserver", dir: dir}.start(t, "--etcd-servers", etcd,
		"--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--endpoint-reconciler-type", "none",
		"--secure-port", port, "--tls-cert-file", "cert.pem", "--tls-private-key-file", "key.pem",
		"--token-auth-file", "tokens", "--service-account-issuer", "tester",
		"--service-account-key-file", "key.pem", "--service-account-signing-key-file", "key.pem")
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(readFile(t, filepath.Join(dir, "cert.pem"))))
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	return func(path, body string) (int, string) {
		server.isRunning(t)
		request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, "https://127.0.0.1:"+port+path, strings.NewReader(body)))
		request.Header.Set("Authorization", "Bearer made-up")
		request.Header.Set("Content-Type", "application/yaml")
		response, err := client.Do(request)
		if err != nil {
			return 0, err.Error()
		}
		defer response.Body.Close()
		return response.StatusCode, "warnings: " + fmt.Sprint(response.Header["Warning"]) + string(must(io.ReadAll(response.Body)))
	}
}

func TestKubernetesAcceptsTheJobUnderItsStrictestPolicy(t *testing.T) {
	post := startKubernetes(t)
	eventually(t, "there is a namespace", func() bool {
		status, _ := post("/api/v1/namespaces", "metadata: {name: strict, labels: {pod-security.kubernetes.io/warn: restricted}}")
		return status == http.StatusCreated
	})
	job := readFile(t, filepath.Join(deployExamples, "job.yaml"))
	matches(t, job, "/tracekit:"+version.Number+"\n")
	for manifest, want := range map[string]string{
		job: `^201 warnings: \[\]`,
		strings.Replace(job, "Indexed", "NonIndexed", 1):                     "^422",
		strings.Replace(job, "envFrom", "envForm", 1):                        "^400",
		strings.Replace(job, "runAsNonRoot: true", "runAsNonRoot: false", 1): "^201 warnings: .*would violate",
	} {
		status, answer := post("/apis/batch/v1/namespaces/strict/jobs?dryRun=All&fieldValidation=Strict", manifest)
		matches(t, fmt.Sprint(status, " ", answer), want)
	}
}

func TestComposeAndPrometheusAcceptTheirFiles(t *testing.T) {
	need(t, "docker-compose", "promtool")
	file := readFile(t, filepath.Join(deployExamples, "compose.yaml"))
	compose := command{program: "docker-compose", dir: deployExamples, env: []string{"DATASET=/somewhere/dataset.zip"}}
	matches(t, compose.start(t, "config").exits(t, 0, "^$").stdout.String(), "image: tracekit:"+version.Number+"\n")
	compose.stdin = strings.Replace(file, "depends_on", "depends", 1)
	compose.start(t, "--file", "-", "config").exits(t, 1, "depends")
	command{program: "promtool", dir: deployExamples}.ok(t, "check", "config", "prometheus.yaml")
}
