package fatbin_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/peer"
)

// raw spells one member as GNU ar would, with a date and an owner.
func raw(field, data string) string {
	return fmt.Sprintf("%-16s%-12d%-6d%-6d%-8s%-10d`\n%s%s", field, 1700000000, 1000, 100, "100644", len(data), data, "\n"[:len(data)%2])
}

func archiveOf(members ...string) []byte { return []byte("!<arch>\n" + strings.Join(members, "")) }

func parse(tb testing.TB, data []byte) *fatbin.Archive {
	tb.Helper()
	a, err := fatbin.Parse(data)
	if err != nil {
		tb.Fatal(err)
	}
	return a
}

func build(tb testing.TB, r *fatbin.Recipe) []byte {
	tb.Helper()
	data, err := r.Bytes()
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func describe(a *fatbin.Archive) string {
	var parts []string
	for _, m := range a.Members {
		parts = append(parts, fmt.Sprintf("%v %s %d", m.Kind, m.Name, len(m.Data)))
	}
	return strings.Join(parts, "; ")
}

var dialects = []struct {
	name    string
	data    []byte
	want    string
	damaged bool
}{
	{name: "empty", data: archiveOf()},
	{name: "GNU", data: archiveOf(raw("/", "\x00\x00\x00\x00"), raw("//", "a_rather_long_name.o/\ndir/b.o/\n"), raw("/0", "abc"), raw("/22", ""), raw("c.o/", "d")),
		want: "index / 4; names // 31; file a_rather_long_name.o 3; file dir/b.o 0; file c.o 1"},
	{name: "GNU 64", data: archiveOf(raw("/SYM64/", "12345678"), raw("a/", "b")), want: "index /SYM64/ 8; file a 1"},
	{name: "BSD", data: archiveOf(raw("#1/20", "__.SYMDEF SORTED\x00\x00\x00\x00ab"), raw("#1/11", "64.12.60.7\x00xy"), raw("short.o", "z")),
		want: "index __.SYMDEF SORTED 2; file 64.12.60.7 2; file short.o 1"},
	{name: "Windows", data: archiveOf(raw("/", "1234"), raw("/", "1234"), raw("//", "a_rather_long_name.obj\x00"), raw("/<ECSYMBOLS>/", ""), raw("/0", "ab")),
		want: "index / 4; index / 4; names // 23; index /<ECSYMBOLS>/ 0; file a_rather_long_name.obj 2"},
	{name: "names that end at a slash", data: archiveOf(raw("//", "one/two/three"), raw("/0", ""), raw("/4", ""), raw("/8", "")),
		want: "names // 13; file one 0; file two 0; file three 0"},
	{name: "real members named like padding", data: archiveOf(raw("pad_0/", "  "), raw("pad_1/", "ab"), raw("pad_x/", "  ")),
		want: "padding pad_0 2; file pad_1 2; file pad_x 2"},
	{name: "name that only looks like BSD's", data: archiveOf(raw("#1/1000000000000", "")), want: "file #1/1000000000000 0"},
	{name: "no last pad byte", data: bytes.TrimSuffix(archiveOf(raw("a/", "b")), []byte("\n")), want: "file a 1"},
	{name: "rounded up", data: archiveOf(raw("a/", "bc"), "\x00\x00"), want: "file a 2"},
	{name: "cut in a header", data: archiveOf(raw("a/", "bc"), raw("d/", "")[:30]), want: "file a 2", damaged: true},
	{name: "bad end of header", data: archiveOf(strings.Replace(raw("a/", "bc"), "`", "'", 1)), want: "file a 2", damaged: true},
}

func TestParseAndRebuild(t *testing.T) {
	for _, tt := range dialects {
		t.Run(tt.name, func(t *testing.T) {
			a := parse(t, tt.data)
			if got := describe(a); got != tt.want {
				t.Errorf("members = %s\nwant %s", got, tt.want)
			}
			if got := a.Damage(); (len(got) > 0) != tt.damaged {
				t.Errorf("Damage() = %v", got)
			}
			if got := build(t, a.Recipe()); !bytes.Equal(got, tt.data) {
				t.Errorf("rebuilt as %q", got)
			}
		})
	}
}

func TestParseErrors(t *testing.T) {
	sized := func(size string) string { return fmt.Sprintf("%-48s%-10s`\nab", "a/", size) }
	for want, data := range map[string][]byte{
		`offset 8: member "a" has 3 bytes, but only 2 remain`: archiveOf(sized("3")),
		"has 9999999999 bytes":                                archiveOf(sized("9999999999")),
		`is not a number: "-60`:                               archiveOf(sized("-60")),
		"offset 70: a member has no name":                     archiveOf(raw("a/", "bc"), raw("", "")),
		"outside the table of long names":                     archiveOf(raw("//", "a/\n"), raw("/3", "")),
		"too few for its name":                                archiveOf(raw("#1/9", "ab")),
		"longer than 4096 bytes":                              archiveOf(raw("//", strings.Repeat("n", 4097)+"/\n"), raw("/0", "")),
		"more than 1048576 members":                           archiveOf(strings.Repeat(raw("a/", ""), fatbin.MaxEntries+1)),
	} {
		if _, err := fatbin.Parse(data); !errors.As(err, new(*fatbin.FormatError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want a FormatError with %q", err, want)
		}
	}
	for _, data := range []string{"", "\x7fELF", "!<thin>\n"} {
		if _, err := fatbin.Parse([]byte(data)); !errors.Is(err, fatbin.ErrNotArchive) {
			t.Errorf("Parse(%q): %v", data, err)
		}
	}
}

func TestOclocArchivesNeedOnlyNamesAndData(t *testing.T) {
	for _, path := range peer.Fixtures(t, "*.ar") {
		data := peer.Read(t, path)
		r := parse(t, data).Recipe()
		if r.Verbatim || slices.ContainsFunc(r.Entries, func(e fatbin.Entry) bool { return e.Header != nil || e.Pad != nil }) {
			t.Errorf("%s: the recipe records raw bytes", path)
		}
		if !bytes.Equal(build(t, r), data) {
			t.Errorf("%s: rebuilt differently", path)
		}
	}
}

func TestPaddingFollowsSizes(t *testing.T) {
	for size := range 17 {
		r := parse(t, peer.Fixture(t, "tiny.fat.ar")).Recipe()
		r.Entries[0].Data = make([]byte, size)
		r.Entries[1].Name = "a name of more than fifteen bytes"
		for i, m := range parse(t, build(t, r)).Files() {
			if m.Offset%8 != 0 || m.Name != r.Entries[i].Name || !bytes.Equal(m.Data, r.Entries[i].Data) {
				t.Errorf("size %d: member %d is %q at %d", size, i, m.Name, m.Offset)
			}
		}
	}
}

func TestRawHeadersFollowEdits(t *testing.T) {
	r := parse(t, archiveOf(raw("a/", "bc"), raw("#1/4", "namexy"), raw("#1/4", "lastxy"))).Recipe()
	r.Entries[0].Data = []byte("four")
	r.Entries[1].Name = "other"
	r.Entries[2].Data = nil
	if got, want := build(t, r), archiveOf(raw("a/", "four"), raw("other/", "xy"), raw("#1/4", "last")); !bytes.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestWriteErrors(t *testing.T) {
	stale := parse(t, archiveOf(raw("/", "1234"), raw("a/", "bc"))).Recipe()
	stale.Entries[1].Data = nil
	for want, r := range map[string]*fatbin.Recipe{
		"symbol index would be wrong": stale,
		`"": this archive cannot`:     {Entries: []fatbin.Entry{{}}},
		`long": this archive cannot`:  {Verbatim: true, Entries: []fatbin.Entry{{Name: "a name that is long"}}},
		"has 5 bytes, not 60":         {Entries: []fatbin.Entry{{Name: "a", Header: []byte("short")}}},
		"has 62 bytes, not 60":        {Entries: []fatbin.Entry{{Name: "a", Header: []byte(raw("a/", "bc"))}}},
		"would read as a header":      {Trailer: make([]byte, 60)},
	} {
		if data, err := r.Bytes(); err == nil || !strings.Contains(err.Error(), want) || len(data) > 0 {
			t.Errorf("wrote %d bytes with error %v, want none and %q", len(data), err, want)
		}
	}
}

func TestWriteReportsFailure(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	if n, err := parse(t, peer.Fixture(t, "tiny.fat.ar")).Recipe().WriteTo(writer); n != 0 || !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("WriteTo = %d, %v", n, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, tt := range dialects {
		f.Add(tt.data)
	}
	f.Add(build(f, &fatbin.Recipe{Entries: []fatbin.Entry{{Name: "64.pvc", Data: []byte("a")}, {Name: "a name that needs the table"}, {Name: "b"}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		a, err := fatbin.Parse(data)
		if err != nil {
			return
		}
		for _, m := range a.Members {
			if m.Name == "" || !bytes.HasPrefix(data[m.Offset:], m.Data) {
				t.Fatalf("member %q is not at %d", m.Name, m.Offset)
			}
		}
		for _, fault := range a.Damage() {
			if fault.Offset >= len(data) {
				t.Fatalf("%v: past the end", fault)
			}
		}
		r := a.Recipe()
		if got := build(t, r); !bytes.Equal(got, data) {
			t.Fatalf("rebuilt as %q", got)
		}
		// An edit is either refused, or read back with every other member intact.
		if len(r.Entries) == 0 || r.Entries[0].Name == "//" {
			return
		}
		r.Entries[0].Data = append(r.Entries[0].Data, 'x')
		edited, err := r.Bytes()
		if err != nil {
			return
		}
		entries := parse(t, edited).Recipe().Entries
		if !slices.EqualFunc(entries, r.Entries, func(a, b fatbin.Entry) bool { return a.Name == b.Name && bytes.Equal(a.Data, b.Data) }) && !r.Verbatim {
			t.Fatalf("edited into %q", edited)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	data := build(b, manyMembers())
	for b.Loop() {
		parse(b, data)
	}
}

func BenchmarkWrite(b *testing.B) {
	r := manyMembers()
	for b.Loop() {
		if _, err := r.WriteTo(io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}

func manyMembers() *fatbin.Recipe {
	r := new(fatbin.Recipe)
	for i := range 1000 {
		r.Entries = append(r.Entries, fatbin.Entry{Name: fmt.Sprint("member", i), Data: make([]byte, i)})
	}
	return r
}
