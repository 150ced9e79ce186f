package remote

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/stamp"
)

const (
	maxMemory       = 512 << 20
	exitOutOfMemory = 3
)

// A Renderer compiles other people's specs. A CUE policy can compute without
// end, and a goroutine cannot be stopped, so each repository gets a process.
type Renderer struct {
	Deadline time.Duration

	command []string
	slots   chan struct{} // so that the deadline measures a compilation, and not a queue for the processors
}

// NewRenderer makes a Renderer whose processes are a command that calls Serve.
func NewRenderer(command ...string) *Renderer {
	return &Renderer{Deadline: 20 * time.Second, command: command, slots: make(chan struct{}, min(runtime.GOMAXPROCS(0), 4))}
}

// rendered is either files or errors.
type rendered struct {
	Files  stamp.Files
	Faults diag.List
}

func (r *Renderer) render(ctx context.Context, inputs stamp.Files) (result rendered, err error) {
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	ctx, cancel := context.WithTimeoutCause(ctx, r.Deadline, fmt.Errorf("its specs and policies did not compile within %s", r.Deadline))
	defer cancel()
	var request bytes.Buffer
	if err := gob.NewEncoder(&request).Encode(inputs); err != nil {
		return result, err
	}
	process := exec.CommandContext(ctx, r.command[0], r.command[1:]...)
	process.Stdin, process.Env = &request, []string{} // it has no use for the token
	reply, err := process.Output()
	switch {
	case err == nil:
		err = gob.NewDecoder(bytes.NewReader(reply)).Decode(&result)
		return result, err
	case ctx.Err() != nil:
		return result, context.Cause(ctx)
	case process.ProcessState.ExitCode() == exitOutOfMemory:
		return result, errors.New("its specs and policies did not compile within 512 MB")
	}
	return result, fmt.Errorf("compiling its specs failed: %w", err)
}

// Serve answers one Renderer's request. It ends the process if that takes too much memory.
func Serve(in io.Reader, out io.Writer) error {
	debug.SetMemoryLimit(maxMemory / 2)
	go watchMemory()
	var inputs stamp.Files
	if err := gob.NewDecoder(in).Decode(&inputs); err != nil {
		return err
	}
	rendering := pipeline.Render(inputs)
	if rendering.Diagnostics.HasErrors() {
		return gob.NewEncoder(out).Encode(rendered{Faults: rendering.Diagnostics})
	}
	return gob.NewEncoder(out).Encode(rendered{Files: rendering.Files()})
}

func watchMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(20 * time.Millisecond) {
		if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > maxMemory {
			os.Exit(exitOutOfMemory)
		}
	}
}
