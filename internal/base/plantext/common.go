package plantext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

// A job's "common" holds the keys that several of its cells have alike, each
// group once. "of" lists those cells by index, and is left out for all of them.
const (
	commonKey = "common"
	ofKey     = "of"
)

// An object is JSON's, in its order.
type object []member

type member struct {
	key   string
	value json.RawMessage
}

// parseObject reads valid JSON. It is empty for anything but an object.
func parseObject(data []byte) (o object) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil
	}
	for decoder.More() {
		key, _ := decoder.Token()
		m := member{key: fmt.Sprint(key)}
		if decoder.Decode(&m.value) != nil {
			break
		}
		o = append(o, m)
	}
	return o
}

// take removes a key, and returns its value.
func (o *object) take(key string) (value json.RawMessage) {
	if at := slices.IndexFunc(*o, func(m member) bool { return m.key == key }); at >= 0 {
		value = (*o)[at].value
		*o = slices.Delete(*o, at, at+1)
	}
	return value
}

// takeList removes a key, and returns the objects of its list.
func (o *object) takeList(key string) (list []object) {
	var items []json.RawMessage
	_ = json.Unmarshal(o.take(key), &items) // anything but a list has none
	for _, item := range items {
		list = append(list, parseObject(item))
	}
	return list
}

func (o object) withList(key string, list []object) object {
	if len(list) == 0 {
		return o
	}
	items := make([][]byte, len(list))
	for i, item := range list {
		items[i] = item.json()
	}
	return append(o, member{key, fmt.Appendf(nil, "[%s]", bytes.Join(items, []byte(",")))})
}

func (o object) json() []byte {
	members := make([][]byte, len(o))
	for i, m := range o {
		members[i] = fmt.Appendf(nil, "%q:%s", m.key, m.value)
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(",")))
}

func eachJob(planJSON []byte, change func(job object) object) []byte {
	plan := parseObject(planJSON)
	jobs := plan.takeList("jobs")
	for i, job := range jobs {
		jobs[i] = change(job)
	}
	return plan.withList("jobs", jobs).json()
}

func factor(job object) object {
	cells := job.takeList("cells")
	holders := map[[2]string][]int{}
	for i, cell := range cells {
		for _, m := range cell {
			alike := [2]string{m.key, string(m.value)}
			holders[alike] = append(holders[alike], i)
		}
	}
	var common []object
	groups := map[string]int{}
	for i := range cells {
		cells[i] = slices.DeleteFunc(cells[i], func(m member) bool {
			of := holders[[2]string{m.key, string(m.value)}]
			// A cell's matrix says which it is, and so stays beside its id.
			if len(of) == 1 || m.key == "matrix" {
				return false
			}
			if of[0] == i {
				list, _ := json.Marshal(of)
				if _, known := groups[string(list)]; !known {
					groups[string(list)], common = len(common), append(common, nil)
					if len(of) < len(cells) {
						common[len(common)-1] = object{{ofKey, list}}
					}
				}
				at := groups[string(list)]
				common[at] = append(common[at], m)
			}
			return true
		})
	}
	return job.withList(commonKey, common).withList("cells", cells)
}

func expand(job object) object {
	cells := job.takeList("cells")
	for _, group := range job.takeList(commonKey) {
		var of []int
		_ = json.Unmarshal(group.take(ofKey), &of) // without the key it is of all
		for i := range cells {
			if of == nil || slices.Contains(of, i) {
				cells[i] = append(cells[i], group...)
			}
		}
	}
	return job.withList("cells", cells)
}
