package plantext

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
)

// A binary with a plan ends in the plan, its length, and this mark.
const (
	endMark    = "specc-plan"
	footerSize = 8 + len(endMark)
)

// Attachment is what makes a runner's binary that of one plan, when it is appended.
func Attachment(planJSON []byte) []byte {
	return append(binary.BigEndian.AppendUint64(bytes.Clone(planJSON), uint64(len(planJSON))), endMark...)
}

// Attached reads the plan at the end of a binary. It is nil if there is none.
func Attached(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	end, err := file.Seek(-int64(footerSize), io.SeekEnd)
	if err != nil {
		return nil, err
	}
	footer, err := io.ReadAll(file)
	if err != nil || !bytes.HasSuffix(footer, []byte(endMark)) {
		return nil, err
	}
	length := int64(min(binary.BigEndian.Uint64(footer), uint64(end)))
	return io.ReadAll(io.NewSectionReader(file, end-length, length))
}
