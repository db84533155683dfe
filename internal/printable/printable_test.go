package printable_test

import (
	"testing"

	"github.com/gocloc/gocloc/internal/printable"
)

func TestString(t *testing.T) {
	for text, want := range map[string]string{
		"":               "",
		`plain "é" \ 漢`:  `plain "é" \ 漢`,
		"a\nb\tc":        `a\nb\tc`,
		"\x1b[2J\x7f":    `\x1b[2J\x7f`,
		"\xff\u009b":     `\xff\u009b`,
		"right\u202eeft": `right\u202eeft`,
	} {
		if got := printable.String(text); got != want {
			t.Errorf("String(%q) = %s, want %s", text, got, want)
		}
	}
}
