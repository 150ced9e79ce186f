package ci

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/history"
)

// history is the specc-history job. It never fails, since nothing is wrong with the commit.
func (j job) history(ctx context.Context) {
	j.sweep()
	push, ok := history.ThisPush(j.env)
	if !ok {
		fmt.Fprintln(j.log, "Only a push to the default branch is kept.")
		return
	}
	if err := j.addRecord(ctx, push); err != nil {
		j.warn("This push is missing from the history: " + err.Error())
	}
}

func (j job) addRecord(ctx context.Context, push history.Run) (err error) {
	defer j.setAside(j.record())
	files, err := readRecord(j.temp().Sub(j.record()))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(files) == 0 {
		return errors.New("no cell left a result, or the report did not get to its end")
	} else if err != nil {
		return err
	}
	if run, err := history.Decode(files[history.RunFile]); err != nil {
		return fmt.Errorf("its record is damaged: %w", err)
	} else if run.Commit != push.Commit || run.ID != push.ID {
		return errors.New("the record is of another run")
	}
	remote, err := history.Open(ctx, j.env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remote.Close()) }()
	if err := remote.Add(ctx, push.Commit, files); err != nil {
		return err
	}
	fmt.Fprintf(j.log, "Added %.7s to %s. `specc history` shows it.\n", push.Commit, history.Ref)
	return nil
}

func readRecord(folder owned.Folder) (map[string][]byte, error) {
	files, size, record := map[string][]byte{}, int64(0), os.DirFS(folder.Path())
	return files, fs.WalkDir(record, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if size += info.Size(); size > history.LargestRecord {
			return history.ErrTooLarge
		}
		files[name], err = fs.ReadFile(record, name)
		return err
	})
}
