package metadata

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/schema"
)

// huggingFaceHeader returns the YAML that starts a card. Hugging Face's loader takes a folder for one table
// unless this lists each as a configuration.
func huggingFaceHeader(m *schema.Manifest) ([]byte, error) {
	type config struct {
		Name    string `yaml:"config_name"`
		Files   string `yaml:"data_files"`
		Default bool   `yaml:"default,omitempty"`
	}
	header := struct {
		License string   `yaml:"license,omitempty"`
		Tags    []string `yaml:"tags,flow"`
		Configs []config `yaml:"configs,omitempty"`
	}{Tags: keywords(m)}
	if m.About.License != "" {
		header.License = knownLicense(m.About.License).huggingFace
	}
	for _, d := range tablesWithRows(m) {
		header.Configs = append(header.Configs, config{flatName(d), partsPattern(d), d.Name == mainTable(m)})
	}
	rest, err := encodeYAML(header)
	// Some viewers show the header as Markdown, so the title has escapes in place of what starts a tag or a link.
	name := strings.NewReplacer("<", `\u003c`, "[", `\u005b`).Replace(strconv.Quote(title(m)))
	return fmt.Appendf(nil, "pretty_name: %s\n%s", name, rest), err
}

func keywords(m *schema.Manifest) []string {
	if m.Provenance.IsCapture() {
		return []string{"tracekit", "timeseries", "traffic", "synthetic"}
	}
	return []string{"tracekit", "timeseries"}
}

// tablesWithRows leaves out the empty tables, which loaders refuse.
func tablesWithRows(m *schema.Manifest) (tables []*schema.Descriptor) {
	for _, d := range m.Descriptors() {
		if m.Tables[d.Table].Rows > 0 {
			tables = append(tables, d)
		}
	}
	return tables
}

// mainTable names the sensor table with the most rows.
func mainTable(m *schema.Manifest) (name string) {
	most := int64(-1)
	for _, d := range m.SensorDescriptors() {
		if rows := m.Tables[d.Table].Rows; rows > most {
			name, most = d.Name, rows
		}
	}
	return name
}

// flatName is a table's name without the slash, which means something else to both Hugging Face and Croissant.
func flatName(d *schema.Descriptor) string { return strings.ReplaceAll(d.Name, "/", "-") }

func partsPattern(d *schema.Descriptor) string { return d.Name + "/part-*.parquet" }
