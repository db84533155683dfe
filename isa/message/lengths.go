package message

import "strconv"

// appendLengths appends how many registers a send or sendc writes and reads back.
func appendLengths(dst []byte, s *Send) []byte {
	dst = strconv.AppendUint(append(dst, "wr:"...), s.Desc>>25&0xF, 10)
	dst = strconv.AppendUint(append(dst, '+'), uint64(s.Src1Len), 10)
	return strconv.AppendUint(append(dst, ", rd:"...), s.Desc>>20&0x1F, 10)
}
