package metadata

import (
	"errors"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/tracekit/tracekit/schema"
)

func TestDOIsAsPeoplePasteThem(t *testing.T) {
	const doi = "10.5281/zenodo.12"
	for text, want := range map[string]string{
		doi: doi, " DOI: " + doi + "\n": doi, "https://doi.org/" + doi: doi, "http://dx.doi.org/" + doi: doi, "doi.org/" + doi: doi,
		"zenodo.12": "", "10.5281/": "", doi + "}": "", "https://zenodo.org/records/12": "",
	} {
		if got, err := ParseDOI(text); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestLicensesAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]license{
		"CC BY 4.0": {"CC-BY-4.0", "cc-by-4.0"}, "odbl-1.0": {"ODbL-1.0", "odbl"}, "CC-BY": {"", "other"},
	} {
		if got := knownLicense(text); got != want {
			t.Errorf("%q is %v, want %v", text, got, want)
		}
	}
}

func TestBibTeXKeepsTextAsText(t *testing.T) {
	got := bibTeX(&schema.Manifest{Digest: "tk1:0123456789", About: schema.About{Title: "5% }\\input", Author: "A & B; C;;C; Roads and Rail"}})
	for _, want := range []string{"{tracekit-01234567,", `{{5\% \textbraceright{}\textbackslash{}input}}`, `{A \& B and C and {Roads and Rail}}`} {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}

func TestTheHeaderKeepsTheTitle(t *testing.T) {
	const title = `yes: "Straße" <b> [1] \ #2 🚌`
	var header map[string]any
	text, err := huggingFaceHeader(&schema.Manifest{About: schema.About{Title: title}})
	if err = errors.Join(err, yaml.Unmarshal(text, &header)); err != nil || header["pretty_name"] != title {
		t.Errorf("%s gives %v, %v", text, header, err)
	}
}
