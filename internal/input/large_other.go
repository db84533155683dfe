//go:build !unix

package input

import "os"

// mapLarge leaves every file to package mapped.
func (f *File) mapLarge(*os.File) []byte { return nil }
