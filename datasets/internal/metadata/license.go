package metadata

import "strings"

// license has a licence's names in the two closed lists that metadata must choose from.
type license struct{ spdx, huggingFace string }

// licenses are those that data and SUMO's scenarios are usually published under.
var licenses = []license{
	{"CC0-1.0", "cc0-1.0"},
	{"CC-BY-3.0", "cc-by-3.0"},
	{"CC-BY-4.0", "cc-by-4.0"},
	{"CC-BY-SA-3.0", "cc-by-sa-3.0"},
	{"CC-BY-SA-4.0", "cc-by-sa-4.0"},
	{"CC-BY-NC-4.0", "cc-by-nc-4.0"},
	{"CC-BY-ND-4.0", "cc-by-nd-4.0"},
	{"CC-BY-NC-SA-4.0", "cc-by-nc-sa-4.0"},
	{"CC-BY-NC-ND-4.0", "cc-by-nc-nd-4.0"},
	{"ODbL-1.0", "odbl"},
	{"ODC-By-1.0", "odc-by"},
	{"PDDL-1.0", "pddl"},
	{"CDLA-Permissive-1.0", "cdla-permissive-1.0"},
	{"CDLA-Sharing-1.0", "cdla-sharing-1.0"},
	{"etalab-2.0", "etalab-2.0"},
	{"OGL-UK-3.0", "other"},
	{"Apache-2.0", "apache-2.0"},
	{"MIT", "mit"},
	{"BSD-2-Clause", "bsd-2-clause"},
	{"BSD-3-Clause", "bsd-3-clause"},
	{"EPL-2.0", "epl-2.0"},
	{"GPL-3.0", "gpl-3.0"},
	{"GPL-3.0-only", "gpl-3.0"},
	{"GPL-3.0-or-later", "gpl-3.0"},
}

// knownLicense finds a licence as people write it, such as CC BY 4.0. Any other has no SPDX name.
func knownLicense(text string) license {
	hyphenated := strings.Join(strings.Fields(text), "-")
	for _, l := range licenses {
		if strings.EqualFold(hyphenated, l.spdx) {
			return l
		}
	}
	return license{huggingFace: "other"}
}
