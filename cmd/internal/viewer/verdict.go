package viewer

// Verdict is an evaluation's result in the terminal's words.
type Verdict struct {
	Remarks string `json:"remarks"` // all but the tables, with the notes and warnings
	Whole   string `json:"whole"`
}

// Quote adds the terminal's words to the page of a tournament.
func (s *Site) Quote(verdict Verdict) { s.index.Verdict = &verdict }
