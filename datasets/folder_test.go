package datasets_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/fixture"
)

// TestMain lets this program stand in for a capture that is still at work.
func TestMain(m *testing.M) {
	dir := os.Getenv("TRACEKIT_TEST_WRITE_TO")
	if dir == "" {
		os.Exit(m.Run())
	}
	w := must(create(dir, true))
	if err := fixture.Record(w, fixture.Manifest(), 0, 310); err != nil {
		panic(err)
	}
	fmt.Println("writing")
	_, _ = io.Copy(io.Discard, os.Stdin)
	must(w.Close(false))
}

// startWriter returns once another process has closed its first parts for dir.
func startWriter(t *testing.T, dir string) (kill func()) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), must(os.Executable()))
	cmd.Env = append(os.Environ(), "TRACEKIT_TEST_WRITE_TO="+dir)
	must(cmd.StdinPipe())
	stdout := must(cmd.StdoutPipe())
	check(t, cmd.Start())
	kill = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	t.Cleanup(kill)
	_, err := bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	return kill
}

func wantEntries(t *testing.T, dir string, want ...string) {
	t.Helper()
	var got []string
	for _, entry := range must(os.ReadDir(dir)) {
		got = append(got, entry.Name())
	}
	if !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func wantSound(t *testing.T, dir, digest string) {
	t.Helper()
	d, err := datasets.Open(dir)
	check(t, err)
	defer d.Close()
	if problems := must(d.Verify(t.Context(), nil)); len(problems) > 0 || d.Manifest().Digest != digest {
		t.Errorf("%s has the digest %s, want %s, and the problems %v", dir, d.Manifest().Digest, digest, problems)
	}
}

func TestOneWriterAtATime(t *testing.T) {
	source := fixture.Dataset(t, 9)
	for _, replacing := range []bool{false, true} {
		t.Run(fmt.Sprint("replacing=", replacing), func(t *testing.T) {
			parent := t.TempDir()
			dir := filepath.Join(parent, "out")
			if replacing {
				must(fixture.Write(dir, fixture.Manifest(), 5))
			}
			kill := startWriter(t, dir)
			names := []string{dir, dir + "/", dir + "/loops/.."}
			if link := filepath.Join(t.TempDir(), "link"); os.Symlink(dir, link) == nil {
				names = append(names, link)
			}
			if replacing {
				names = append(names, dir+".new")
			}
			for _, name := range names {
				for _, force := range []bool{false, true} {
					_, err := create(name, force)
					wantError(t, err, "another process is writing")
					_, err = source.Slice(t.Context(), name, datasets.SliceOptions{Force: force})
					wantError(t, err, "another process is writing")
					wantError(t, source.Unpack(t.Context(), name, force), "another process is writing")
				}
			}

			kill()
			check(t, source.Unpack(t.Context(), dir, true))
			wantSound(t, dir, source.Manifest().Digest)
			wantEntries(t, parent, "out")
			wantEntries(t, dir, "CITATION.cff", "README.md", "cameras", "croissant.json", "loops", "manifest.json", "probes", "tolls", "truth")
		})
	}
}

func TestOnlyWhatKilledRunsLeftIsRemoved(t *testing.T) {
	source, parent := fixture.Dataset(t, 9), t.TempDir()
	dir := filepath.Join(parent, "out")
	must(fixture.Write(dir, fixture.Manifest(), 5))

	// The user's own: an empty folder, a dataset, and a capture into such a name that was killed.
	check(t, os.Mkdir(dir+".new", 0o777))
	must(fixture.Write(dir+".new2", fixture.Manifest(), 5))
	startWriter(t, dir+".new3")()
	check(t, os.Mkdir(dir+".new4.old", 0o777))
	// An interrupted run has told the user what it kept in out.new5.
	interrupted := must(create(dir, true))
	check(t, fixture.Record(interrupted, fixture.Manifest(), 0, 5))
	must(interrupted.Close(false))
	// The user has saved a file in one killed run's folder, and renamed another's.
	startWriter(t, dir)()
	check(t, os.WriteFile(filepath.Join(dir+".new6", "notes.txt"), nil, 0o666))
	startWriter(t, dir)()
	check(t, os.Rename(dir+".new7", dir+".new70"))

	startWriter(t, dir)()
	startWriter(t, dir)()
	check(t, source.Unpack(t.Context(), dir, true))
	wantEntries(t, parent, "out", "out.new", "out.new2", "out.new3", "out.new4.old", "out.new5", "out.new6", "out.new70")
}

func TestWhatAKilledRunLeftCanBeTheSource(t *testing.T) {
	dir := fixture.Dataset(t, 5).Path()
	startWriter(t, dir)()
	left := must(datasets.Open(dir + ".new"))
	defer left.Close()
	must(left.Slice(t.Context(), dir, datasets.SliceOptions{Force: true}))
	wantSound(t, dir, left.Manifest().Digest)
}

func TestKillBetweenTheTwoRenamesLosesNothing(t *testing.T) {
	old := fixture.Dataset(t, 5)
	dir := old.Path()
	startWriter(t, dir)()
	check(t, os.WriteFile(filepath.Join(dir, ".unfinished.tmp"), []byte("road.new.old"), 0o666))
	check(t, os.Rename(dir, dir+".new.old"))

	_, err := create(dir, false)
	wantError(t, err, "already exists and holds a dataset")
	wantSound(t, dir, old.Manifest().Digest)
	wantEntries(t, filepath.Dir(dir), "road", "road.new")
}

func TestTheDatasetThatWasBeingReplacedIsTheOneRestored(t *testing.T) {
	old := fixture.Dataset(t, 5)
	dir := old.Path()
	// One run was killed after both its renames, and the next between them.
	must(fixture.Write(dir+".new.old", fixture.Manifest(), 3))
	check(t, os.WriteFile(filepath.Join(dir+".new.old", ".unfinished.tmp"), []byte("road.new.old"), 0o666))
	startWriter(t, dir)()
	check(t, os.WriteFile(filepath.Join(dir, ".unfinished.tmp"), []byte("road.new2.old"), 0o666))
	check(t, os.Rename(dir, dir+".new2.old"))

	_, err := create(dir, false)
	wantError(t, err, "already exists and holds a dataset")
	wantSound(t, dir, old.Manifest().Digest)
}

func TestWhatAKilledRunKeptStaysUntilADatasetIsComplete(t *testing.T) {
	source := fixture.Dataset(t, 9)
	incomplete := func(t *testing.T, dir string) *datasets.Dataset {
		w := must(create(dir, true))
		check(t, fixture.Record(w, fixture.Manifest(), 0, 7))
		return must(w.Close(false))
	}
	for name, run := range map[string]func(t *testing.T, dir string){
		"refused": func(t *testing.T, dir string) {
			_, err := source.Slice(t.Context(), dir, datasets.SliceOptions{})
			wantError(t, err, "already exists")
			wantError(t, source.Unpack(t.Context(), dir, false), "already exists")
		},
		"given up":    func(_ *testing.T, dir string) { must(must(create(dir, true)).Close(false)) },
		"interrupted": func(t *testing.T, dir string) { incomplete(t, dir) },
		"killed":      func(t *testing.T, dir string) { startWriter(t, dir)() },
		"incomplete copy": func(t *testing.T, dir string) {
			check(t, incomplete(t, t.TempDir()).Unpack(t.Context(), dir, true))
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := fixture.Dataset(t, 5).Path()
			startWriter(t, dir)()
			left := must(datasets.Open(dir + ".new"))
			check(t, left.Close())
			before := must(os.Stat(filepath.Join(dir+".new", "manifest.json")))

			run(t, dir)
			wantSound(t, dir+".new", left.Manifest().Digest)
			after := must(os.Stat(filepath.Join(dir+".new", "manifest.json")))
			if !after.ModTime().Equal(before.ModTime()) {
				t.Error("the killed run's folder was written again")
			}

			check(t, os.RemoveAll(dir))
			must(source.Slice(t.Context(), dir, datasets.SliceOptions{}))
			if _, err := os.Stat(dir + ".new"); err == nil {
				t.Error("the killed run's folder is still there beside a complete dataset")
			}
		})
	}
}
