package plan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// storedJob is a job as JSON holds it: an action that several cells have stands once.
type storedJob struct {
	plainJob
	Shared []sharedActions `json:"shared,omitempty"`
}

type plainJob Job

type sharedActions struct {
	Cells   []int          `json:"cells"` // indexes of Job.Cells
	Actions map[int]Action `json:"actions"`
}

// MarshalJSON writes the actions that cells share once.
func (j Job) MarshalJSON() ([]byte, error) {
	stored := storedJob{plainJob: plainJob(j)}
	stored.Cells = slices.Clone(j.Cells)
	indexes := map[int]bool{}
	for i := range stored.Cells {
		stored.Cells[i].Actions = map[int]Action{}
		for index := range j.Cells[i].Actions {
			indexes[index] = true
		}
	}
	groups := map[string]int{}
	for _, index := range slices.Sorted(maps.Keys(indexes)) {
		for _, cells := range j.cellsByAction(index) {
			action := j.Cells[cells[0]].Actions[index]
			if len(cells) == 1 {
				stored.Cells[cells[0]].Actions[index] = action
				continue
			}
			var key []rune
			for _, cell := range cells {
				key = append(key, rune(cell))
			}
			at, known := groups[string(key)]
			if !known {
				at, groups[string(key)] = len(stored.Shared), len(stored.Shared)
				stored.Shared = append(stored.Shared, sharedActions{cells, map[int]Action{}})
			}
			stored.Shared[at].Actions[index] = action
		}
	}
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false) // that is for the caller's encoder to decide
	err := encoder.Encode(stored)
	return data.Bytes(), err
}

// cellsByAction groups the cells that have the very same action for a step.
func (j *Job) cellsByAction(index int) (groups [][]int) {
	var last Action
	at, seen := -1, map[Action]int{}
	for i := range j.Cells {
		action, has := j.Cells[i].Actions[index]
		if !has {
			continue
		}
		if at < 0 || action != last {
			known := false
			if at, known = seen[action]; !known {
				at, seen[action], groups = len(groups), len(groups), append(groups, nil)
			}
		}
		groups[at], last = append(groups[at], i), action
	}
	return groups
}

// UnmarshalJSON gives each cell all its actions.
func (j *Job) UnmarshalJSON(data []byte) error {
	var stored storedJob
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	for _, shared := range stored.Shared {
		for _, i := range shared.Cells {
			if i < 0 || i >= len(stored.Cells) {
				return fmt.Errorf("the job %s has no cell %d", stored.ID, i)
			}
			cell := &stored.Cells[i]
			if cell.Actions == nil {
				cell.Actions = map[int]Action{}
			}
			maps.Copy(cell.Actions, shared.Actions)
		}
	}
	*j = Job(stored.plainJob)
	return nil
}
