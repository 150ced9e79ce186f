package baseline

import (
	"io/fs"
	"syscall"
	"time"
)

// changed is when a file was last written. Unlike its date, an installer cannot set that.
func changed(info fs.FileInfo) time.Time { return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix()) }
