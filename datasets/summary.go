package datasets

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// Summary is what the episodes table says of a dataset.
type Summary struct {
	Game      string          `json:"game"`
	Encoding  string          `json:"encoding"`
	Symmetry  bool            `json:"symmetry"`
	Shapes    [][]int         `json:"shapes"`
	Episodes  int             `json:"episodes"`
	Truncated int             `json:"truncated"`
	Turns     int             `json:"turns"`
	Rows      int             `json:"rows"`
	Files     int             `json:"files"`
	Bytes     int64           `json:"bytes"`
	Agents    []*AgentSummary `json:"agents"` // over all rules, the most seated first
	Rules     []*RulesSummary `json:"rules"`  // the commonest first
}

// AgentSummary sums up the seats that an agent has held.
type AgentSummary struct {
	Name        string  `json:"name"`
	Seats       int     `json:"seats"`
	Score       float64 `json:"score"` // the mean over those seats
	Unexpressed int     `json:"unexpressed"`
}

// RulesSummary sums up the episodes that were played under one set of rules.
type RulesSummary struct {
	Rules json.RawMessage `json:"rules"`
	// Values are those of the rules that vary within the dataset, as "key=value key=value".
	Values   string          `json:"values"`
	Episodes int             `json:"episodes"`
	Agents   []*AgentSummary `json:"agents"`

	agents agentTally
	fields map[string]json.RawMessage
}

type agentTally map[string]*AgentSummary

func (t agentTally) add(info *Info) {
	for seat, name := range info.Agents {
		if t[name] == nil {
			t[name] = &AgentSummary{Name: name}
		}
		t[name].Seats++
		t[name].Score += info.Scores[seat]
		t[name].Unexpressed += info.Unexpressed[seat]
	}
}

// means is called once, at the end.
func (t agentTally) means() []*AgentSummary {
	agents := slices.AppendSeq([]*AgentSummary{}, maps.Values(t))
	for _, agent := range agents {
		agent.Score /= float64(agent.Seats)
	}
	return agents
}

// Summary reads the episodes table, and not the steps.
func (r *Reader) Summary() (*Summary, error) {
	s := &Summary{Shapes: [][]int{}, Rules: []*RulesSummary{}}
	for _, path := range slices.Concat(r.steps, r.episodes) {
		file, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		s.Files, s.Bytes = s.Files+1, s.Bytes+file.Size()
	}
	agents, byRules, firstSeen := agentTally{}, map[string]*RulesSummary{}, map[string]int{}
	for info, err := range r.Infos() {
		if err != nil {
			return nil, err
		}
		rules := byRules[info.Rules]
		if rules == nil {
			rules = &RulesSummary{Rules: json.RawMessage(info.Rules), agents: agentTally{}}
			if err := json.Unmarshal(rules.Rules, &rules.fields); err != nil {
				return nil, fmt.Errorf("%s: episode %d: its rules are not a JSON object: %w", r.dir, info.Number, err)
			}
			byRules[info.Rules], s.Rules = rules, append(s.Rules, rules)
		}
		for _, name := range info.Agents {
			firstSeen[name] = cmp.Or(firstSeen[name], len(firstSeen)+1)
		}
		rules.Episodes++
		rules.agents.add(info)
		agents.add(info)
		s.add(info)
	}
	sorted := func(t agentTally) []*AgentSummary {
		means := t.means()
		slices.SortFunc(means, func(a, b *AgentSummary) int { return cmp.Or(b.Seats-a.Seats, firstSeen[a.Name]-firstSeen[b.Name]) })
		return means
	}
	s.Agents = sorted(agents)
	for _, rules := range s.Rules {
		rules.Agents = sorted(rules.agents)
	}
	slices.SortStableFunc(s.Rules, func(a, b *RulesSummary) int { return b.Episodes - a.Episodes })
	describeRules(s.Rules)
	return s, nil
}

func (s *Summary) add(info *Info) {
	if s.Episodes == 0 {
		s.Game, s.Encoding, s.Symmetry = info.Game, info.Encoding, info.Symmetry
	}
	s.Episodes, s.Turns, s.Rows = s.Episodes+1, s.Turns+info.Turns, s.Rows+info.Rows
	if info.Truncated {
		s.Truncated++
	}
	if !slices.ContainsFunc(s.Shapes, func(shape []int) bool { return slices.Equal(shape, info.Shape) }) {
		s.Shapes = append(s.Shapes, info.Shape)
	}
}

// describeRules works on the JSON, so the game need not be registered.
func describeRules(all []*RulesSummary) {
	varies := map[string]bool{}
	for _, rules := range all {
		for _, fields := range []map[string]json.RawMessage{all[0].fields, rules.fields} {
			for key := range fields {
				if !slices.Equal(all[0].fields[key], rules.fields[key]) {
					varies[key] = true
				}
			}
		}
	}
	keys := slices.Sorted(maps.Keys(varies))
	for _, rules := range all {
		var values []string
		for _, key := range keys {
			if value, set := rules.fields[key]; set {
				values = append(values, key+"="+string(value))
			}
		}
		rules.Values = strings.Join(values, " ")
	}
}

// Format is that of the dataset's first file, going by its name.
func (r *Reader) Format() Format {
	if len(r.steps) > 0 && strings.HasPrefix(strings.ToLower(tableExtension.FindString(r.steps[0])), ".p") {
		return Parquet
	}
	return Arrow
}
