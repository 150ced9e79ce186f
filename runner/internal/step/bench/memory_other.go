//go:build !linux && !darwin

package bench

import "os"

var runApart = runChild

func childPeakMemory(*os.ProcessState) float64 { return 0 }
