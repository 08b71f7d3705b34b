package metadata

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"

	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/schema"
)

// object is a node of JSON-LD, whose keys depend on its type.
type object = map[string]any

// Croissant returns the dataset's metadata in MLCommons' Croissant 1.0. manifest is the bytes of manifest.json.
func Croissant(m *schema.Manifest, manifest []byte) ([]byte, error) {
	files := []object{{
		"@type": "cr:FileObject", "@id": "manifest.json", "contentUrl": "manifest.json",
		"description":    "Lists every other file with its SHA-256.",
		"encodingFormat": "application/json", "sha256": fmt.Sprintf("%x", sha256.Sum256(manifest)),
	}}
	var recordSets []object
	for _, d := range tablesWithRows(m) {
		files = append(files, object{
			"@type": "cr:FileSet", "@id": fileSetID(d),
			"encodingFormat": "application/x-parquet", "includes": partsPattern(d),
		})
		recordSets = append(recordSets, recordSet(m, d))
	}
	dataset := object{
		"@context": croissantContext(), "@type": "sc:Dataset", "conformsTo": "http://mlcommons.org/croissant/1.0",
		"name": title(m), "description": summary(m), "keywords": keywords(m), "citeAs": bibTeX(m),
		"identifier": m.Digest, "distribution": files, "recordSet": recordSets,
	}
	if spdx := knownLicense(m.About.License).spdx; spdx != "" {
		dataset["license"] = "https://spdx.org/licenses/" + spdx + ".html"
	} else if m.About.License != "" {
		dataset["license"] = m.About.License
	}
	if m.About.DOI != "" {
		dataset["url"] = "https://doi.org/" + m.About.DOI
	}
	var creators []object
	for _, name := range authors(m) {
		creators = append(creators, object{"@type": "sc:Person", "name": name})
	}
	if len(creators) > 0 {
		dataset["creator"] = creators
	}
	text, err := json.MarshalIndent(dataset, "", "  ")
	return append(text, '\n'), err
}

// fileSetID has a character that no table's name has, so it is no record set's id.
func fileSetID(d *schema.Descriptor) string { return flatName(d) + "+parts" }

// A long is no cr:Int64, since mlcroissant takes one with nulls through a float, which can overflow that.
var dataTypes = map[schema.Kind]string{
	schema.Text: "sc:Text", schema.Bytes: "sc:Text", schema.JSON: "sc:Text", schema.Bool: "sc:Boolean",
	schema.Int: "cr:Int32", schema.Long: "sc:Integer", schema.Decimal: "cr:Float64", schema.Double: "cr:Float64",
	schema.Timestamp: "sc:DateTime",
}

func recordSet(m *schema.Manifest, d *schema.Descriptor) object {
	var fields []object
	for _, c := range append([]schema.Column{{Name: "time", Kind: schema.Timestamp}}, d.Columns...) {
		fields = append(fields, object{
			"@type": "cr:Field", "@id": flatName(d) + "/" + url.PathEscape(c.Name), "name": c.Name,
			"dataType": dataTypes[c.Kind], "repeated": c.List,
			"source": object{"fileSet": object{"@id": fileSetID(d)}, "extract": object{"column": c.Name}},
		})
	}
	return object{
		"@type": "cr:RecordSet", "@id": flatName(d), "name": flatName(d),
		"description": "From " + describe.Sensors(m, d.Table) + ".", "field": fields,
	}
}

// croissantContext has all the format's terms, since validators warn of any that is missing.
func croissantContext() object {
	context := object{
		"@language": "en", "@vocab": "https://schema.org/", "conformsTo": "dct:conformsTo",
		"sc": "https://schema.org/", "dct": "http://purl.org/dc/terms/",
		"cr": "http://mlcommons.org/croissant/", "rai": "http://mlcommons.org/croissant/RAI/",
		"data":     object{"@id": "cr:data", "@type": "@json"},
		"examples": object{"@id": "cr:examples", "@type": "@json"},
		"dataType": object{"@id": "cr:dataType", "@type": "@vocab"},
	}
	for _, term := range []string{
		"citeAs", "column", "equivalentProperty", "extract", "field", "fileObject", "fileProperty", "fileSet",
		"format", "includes", "isLiveDataset", "jsonPath", "key", "md5", "parentField", "path", "recordSet",
		"references", "regex", "repeated", "replace", "samplingRate", "separator", "source", "subField", "transform",
	} {
		context[term] = "cr:" + term
	}
	return context
}
