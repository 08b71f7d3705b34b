package export

import "testing"

func TestAnIDStaysWhatItIsInASpreadsheet(t *testing.T) {
	for id, want := range map[string]string{
		"main": "main", "104": "104", "22941416#0": "22941416#0", "e": "e",
		"-123#0": "'-123#0", "=1+1": "'=1+1", "@a": "'@a", "-5": "'-5",
		"007": "'007", "1.10": "'1.10", "1e3": "'1e3", "1/2": "'1/2", "3-4": "'3-4", "123456789012": "'123456789012",
	} {
		if got := idCell(id); got != want {
			t.Errorf("%s becomes %s, want %s", id, got, want)
		}
	}
}
