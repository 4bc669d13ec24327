package tune

import "github.com/salvo/salvo/eval"

// Generation is one round of a search.
type Generation struct {
	Number int // from 1
	// Mean, Worst and Best are of the candidates' scores. Best flatters, since it
	// is partly luck.
	Mean, Worst, Best float64
	// Faults counts the games in which a candidate had one.
	Faults int
	// Fault describes one of those, or else one of a rival's. It may be empty.
	Fault string
	// Leader would be the winner if the search ended here.
	Leader map[string]float64
	// Resumed marks a generation that was read back whole from the folder.
	Resumed bool
}

const resultVersion = 1

// Result is the outcome of a search. As JSON, it is what `salvo tune --json` prints.
type Result struct {
	Version     int      `json:"version"` // of the JSON
	Game        string   `json:"game"`
	Against     []string `json:"against"`
	Generations int      `json:"generations"`
	Games       int      `json:"games"` // of the search, without the check
	// EarlierGames counts those of them that outside programs played in an earlier run.
	EarlierGames int `json:"earlier_games,omitempty"`
	// ChangedRules are those that are not the game's defaults, as key=value.
	ChangedRules []string `json:"changed_rules,omitempty"`
	// Parameters are the winner's values of those that were searched.
	Parameters map[string]float64 `json:"parameters"`

	// CheckSeed starts the seeds behind all that follows, which the search never saw.
	CheckSeed uint64 `json:"check_seed"`
	// CheckGames counts the games of all agents in the check, and DistinctGames is as in eval.Result.
	CheckGames    int   `json:"check_games"`
	DistinctGames int   `json:"distinct_games"`
	Winner        Entry `json:"winner"`
	Start         Entry `json:"start"`
	// Difference is the winner's gain over the start.
	Difference eval.Difference `json:"difference"`
	// Defaults is the bot without any values, if that is not the start.
	Defaults     *Entry           `json:"defaults,omitempty"`
	OverDefaults *eval.Difference `json:"over_defaults,omitempty"`
}

// Entry is how an agent did in the check.
type Entry struct {
	Name string `json:"name"` // as agents.Find takes it
	eval.Standing
	Faults int `json:"faults"`
}

func entryOf(agent eval.AgentResult) Entry {
	return Entry{Name: agent.Name, Standing: agent.Standing, Faults: agent.Faults}
}

// gainOver turns round an agent's difference from the control. 0-x is never -0.
func gainOver(agent eval.AgentResult) eval.Difference {
	d := agent.Difference
	return eval.Difference{Mean: 0 - d.Mean, Low: 0 - d.High, High: 0 - d.Low, Pairs: d.Pairs}
}
