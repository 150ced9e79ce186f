package baseline

import (
	"io/fs"
	"syscall"
	"time"
)

// changed is when a file was last written. Unlike its date, an installer cannot set that.
func changed(info fs.FileInfo) time.Time {
	if stat := info.Sys().(*syscall.Stat_t); stat.Nlink == 1 {
		return time.Unix(stat.Ctim.Unix())
	}
	return info.ModTime() // a new link to it would count as a change
}
