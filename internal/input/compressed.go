package input

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/gocloc/gocloc/internal/mapped"
)

const (
	zstdMagic = "\x28\xb5\x2f\xfd"
	gzipMagic = "\x1f\x8b\x08"
)

// ErrCompression means that zstd or gzip data is damaged, or expands past mapped.MaxStream.
var ErrCompression = errors.New("cannot decompress")

// Decompress returns what zstd or gzip data holds, and any other data as it is.
func Decompress(data []byte) (plain []byte, err error) {
	switch {
	case bytes.HasPrefix(data, []byte(zstdMagic)):
		plain, err = unzstd(data)
	case bytes.HasPrefix(data, []byte(gzipMagic)):
		plain, err = gunzip(data)
	default:
		return data, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCompression, err)
	}
	return plain, nil
}

func unzstd(data []byte) ([]byte, error) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(mapped.MaxStream), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	plain, err := decoder.DecodeAll(data, nil)
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = mapped.ErrTooLarge
	}
	return plain, err
}

func gunzip(data []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return mapped.ReadStream(reader)
}
