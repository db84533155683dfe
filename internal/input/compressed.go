package input

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/gocloc/gocloc/internal/mapped"
)

// ErrCompression means that zstd or gzip data is damaged, or expands past mapped.MaxStream.
var ErrCompression = errors.New("cannot decompress")

// decompress returns what zstd or gzip data holds, and any other data as it is.
func decompress(data []byte) (plain []byte, err error) {
	switch {
	case hasMagic(data, zstdMagic):
		var frames frameDecoder
		defer frames.close()
		plain, err = frames.decode(data, newBuffer(roomForFrames(data)))
	case hasMagic(data, gzipMagic):
		plain, err = gunzip(data)
	default:
		return data, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCompression, err)
	}
	return plain, nil
}

// roomForFrames returns how many bytes to set aside for the content of a zstd file.
func roomForFrames(data []byte) (room int) {
	var w walker
	for f, ok := w.measureFrame(data); ok; f, ok = w.measureFrame(data) {
		room, data = room+min(f.room(), mapped.MaxStream-room), data[f.size:]
	}
	return room
}

// frameDecoder decodes zstd data. Its zero value is ready.
type frameDecoder struct {
	decoder *zstd.Decoder
	scratch []byte
}

// decode appends the content of data to dst. On an error it returns what it had decoded.
func (d *frameDecoder) decode(data, dst []byte) (plain []byte, err error) {
	if d.decoder == nil {
		if d.decoder, err = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(mapped.MaxStream), zstd.WithDecoderConcurrency(1)); err != nil {
			return nil, err
		}
	}
	plain, err = d.decoder.DecodeAll(data, dst)
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = mapped.ErrTooLarge
	}
	return plain, err
}

func (d *frameDecoder) close() {
	if d.decoder != nil {
		d.decoder.Close()
	}
}

func gunzip(data []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return mapped.ReadStream(reader)
}
