package metadata

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

// doiForm takes the DOIs that CITATION.cff allows, bare or as a link.
var doiForm = regexp.MustCompile(
	`^(?i:doi:\s*|(?:https?://)?(?:dx\.)?doi\.org/)?(10\.\d{4,9}(?:\.\d+)?/[\w:/;.()\[\]-]+)$`)

// ParseDOI returns the bare form of a DOI.
func ParseDOI(text string) (string, error) {
	match := doiForm.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return "", fmt.Errorf("%q is no DOI: write one such as 10.5281/zenodo.1234567", text)
	}
	return match[1], nil
}

type digest struct{ of, value string }

// digests returns all that the dataset has.
func digests(m *schema.Manifest) []digest {
	all := []digest{
		{"the sensor rows", m.Digest},
		{"the true traffic", m.TruthDigest},
		{"the truth with its events and roads", m.MoreTruthDigest},
	}
	return slices.DeleteFunc(all, func(d digest) bool { return d.value == "" })
}

// authors returns the names that semicolons part, each once.
func authors(m *schema.Manifest) (names []string) {
	seen := map[string]bool{"": true}
	for name := range strings.SplitSeq(m.About.Author, ";") {
		name = words.Printable(strings.TrimSpace(name))
		if !seen[name] {
			names = append(names, name)
		}
		seen[name] = true
	}
	return names
}

// Citation returns the dataset's CITATION.cff.
func Citation(m *schema.Manifest) ([]byte, error) {
	type author struct {
		Name string `yaml:"name"`
	}
	type identifier struct {
		Type        string `yaml:"type"`
		Value       string `yaml:"value"`
		Description string `yaml:"description"`
	}
	citation := struct {
		Version     string       `yaml:"cff-version"`
		Message     string       `yaml:"message"`
		Type        string       `yaml:"type"`
		Title       string       `yaml:"title"`
		Abstract    string       `yaml:"abstract"`
		Authors     []author     `yaml:"authors"`
		DOI         string       `yaml:"doi,omitempty"`
		License     string       `yaml:"license,omitempty"`
		Identifiers []identifier `yaml:"identifiers"`
	}{
		Version: "1.2.0", Message: "If you use this dataset, cite it with its digest.", Type: "dataset",
		Title: title(m), Abstract: summary(m), DOI: m.About.DOI, License: knownLicense(m.About.License).spdx,
	}
	if citation.License == "" && m.About.License != "" {
		citation.Abstract += " Published under " + words.Printable(m.About.License) + "."
	}
	for _, name := range authors(m) {
		citation.Authors = append(citation.Authors, author{name})
	}
	if len(citation.Authors) == 0 {
		citation.Authors = []author{{"anonymous"}} // The format needs one.
	}
	for _, d := range digests(m) {
		id := identifier{"other", d.value, "tracekit's digest of " + d.of}
		citation.Identifiers = append(citation.Identifiers, id)
	}
	return encodeYAML(citation)
}

func encodeYAML(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return text.Bytes(), err
}

// texText keeps a user's text from being read as TeX. BibTeX counts even escaped braces, so those get commands.
var texText = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\textbraceleft{}`, `}`, `\textbraceright{}`, `~`, `\textasciitilde{}`,
	`^`, `\textasciicircum{}`, `&`, `\&`, `%`, `\%`, `$`, `\$`, `#`, `\#`, `_`, `\_`,
	`<`, `\textless{}`, `>`, `\textgreater{}`,
).Replace

func bibTeX(m *schema.Manifest) string {
	_, digits, _ := strings.Cut(m.Digest, ":")
	fields := []string{"title = {{" + texText(title(m)) + "}}"}
	var names []string
	for _, name := range authors(m) {
		name = texText(name)
		if strings.Contains(strings.ToLower(name), " and ") { // BibTeX would see two authors.
			name = "{" + name + "}"
		}
		names = append(names, name)
	}
	if len(names) > 0 {
		fields = append(fields, "author = {"+strings.Join(names, " and ")+"}")
	}
	if m.About.DOI != "" {
		fields = append(fields, "doi = {"+m.About.DOI+"}")
	}
	fields = append(fields, "note = {tracekit dataset "+m.Digest+"}")
	return fmt.Sprintf("@misc{tracekit-%.8s,\n  %s\n}", digits, strings.Join(fields, ",\n  "))
}
