package plan

import "encoding/json"

// Known is a finding that the repository has accepted. It has no line, so that it survives edits.
type Known struct {
	Tool     string `json:"tool"`
	Kind     string `json:"kind"`
	File     string `json:"file,omitempty"`
	Function string `json:"function,omitempty"`
}

// UnmarshalJSON gives each cell with a sanitizer the known findings, which JSON holds once.
func (p *Plan) UnmarshalJSON(data []byte) error {
	type plainPlan Plan
	err := json.Unmarshal(data, (*plainPlan)(p))
	for _, job := range p.Jobs {
		for i := range job.Cells {
			if sanitize := &job.Cells[i].Sanitize; len(sanitize.Tools) > 0 {
				sanitize.Known = p.Known
			}
		}
	}
	return err
}
