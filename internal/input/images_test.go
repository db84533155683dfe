package input_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/peer"
)

func collect(data []byte) (images []input.Image, errs []error) {
	for image, err := range input.Images(data) {
		if err != nil {
			errs = append(errs, err)
		} else {
			images = append(images, image)
		}
	}
	return images, errs
}

// samples returns, for each file in the README of testdata/host, the hashes of its images, with "(z)"
// after that of a compressed one.
func samples(tb testing.TB) map[string][]string {
	hashes, files := map[string]string{}, map[string][]string{}
	for line := range strings.Lines(string(peer.Fixture(tb, "host/README.md"))) {
		switch cells := strings.Split(line, " | "); {
		case len(cells) == 5:
			hashes[cells[0][2:]] = strings.Trim(cells[4], "`| \n")
		case len(cells) == 3 && cells[0] != "| file" && cells[1] != "---":
			files[cells[0][2:]] = strings.Fields(cells[1])
		}
	}
	for _, images := range files {
		for i, image := range images {
			images[i] = hashes[image[:1]] + image[1:]
		}
	}
	if len(files) != 13 {
		tb.Fatalf("the README lists %d files", len(files))
	}
	return files
}

func TestSamples(t *testing.T) {
	for name, want := range samples(t) {
		listed := peer.Fixture(t, "host/"+name)
		for form, data := range map[string][]byte{
			"as built":           listed,
			"with no table":      bytes.ReplaceAll(listed, []byte(".tgtimg"), []byte(".unused")),
			"with no sections":   slices.Concat([]byte("MZ"), bytes.ReplaceAll(listed[1:], []byte(".tgtimg"), []byte(".unused"))),
			"in another program": host(listed),
		} {
			if kind := input.KindOf(data); kind != input.Host {
				t.Errorf("%s %s is a %s", name, form, kind)
			}
			images, errs := collect(data)
			var got []string
			for _, image := range images {
				hash := fmt.Sprintf("%x", sha256.Sum256(image.Data))
				if image.Compressed {
					hash += "(z)"
				} else if !bytes.HasPrefix(data[image.Offset:], image.Data) {
					t.Errorf("%s %s: %s is not at its offset", name, form, image.Place)
				}
				got = append(got, hash)
			}
			if !slices.Equal(got, want) || errs != nil {
				t.Errorf("%s %s: images %v, errors %v; want %v", name, form, got, errs, want)
			}
		}
	}
}

func TestDriverLibrary(t *testing.T) {
	images, errs := collect(peer.Read(t, peer.DriverLibrary(t)))
	var tally input.Tally
	for _, image := range images {
		tally[image.Kind]++
	}
	t.Log(tally.String())
	if tally[input.Zebin] != 1821 || errs != nil {
		t.Errorf("found %s, with errors %v", tally.String(), errs)
	}
}
