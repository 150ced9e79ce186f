package baseline

import (
	"io/fs"
	"syscall"
	"time"
)

func changed(info fs.FileInfo) time.Time {
	if stat := info.Sys().(*syscall.Stat_t); stat.Nlink == 1 {
		return time.Unix(stat.Ctimespec.Unix())
	}
	return info.ModTime() // a new link to it would count as a change
}
