package tyckiting

// hunterWeights count worth and damage in thousandths of a hit point. The
// defaults were tuned by play against the hunter's own variants and against two
// briefly trained policies.
type hunterWeights struct {
	ScanPinned int `json:"scan_pinned" range:"0..100000" help:"Worth of scanning a contact that has just echoed; a sure hit point is 1000"`
	ScanHit    int `json:"scan_hit" range:"0..100000" help:"Worth of scanning one that a hit has only narrowed down"`
	ScanShaken int `json:"scan_shaken" range:"0..100000" help:"Worth of scanning one that the last volley missed"`
	ScanCalm   int `json:"scan_calm" range:"0..100000" help:"Worth of scanning an older one"`
	SecondScan int `json:"second_scan" range:"0..100000" help:"The most that scanning a contact is worth after the round's first scan"`
	Probe      int `json:"probe" range:"0..100000" help:"Worth of checking an echo that may be an asteroid's"`
	Search     int `json:"search" range:"1..100000" help:"Worth of scanning unexplored cells while an enemy is unaccounted for"`
	Patrol     int `json:"patrol" range:"1..100000" help:"Worth of the same when none is"`

	KillBonus  int `json:"kill_bonus" range:"0..100000" help:"Extra worth of a hit point as an enemy nears death"`
	StaleTrace int `json:"stale_trace" range:"0..999" help:"Worth taken off a hit point of a contact whose trace is old"`
	AimNoise   int `json:"aim_noise" range:"0..100000" help:"The most that chance adds to a shot's appeal, in thousandths"`
	Overlap    int `json:"overlap" range:"0..1000" help:"Discount on the cells that a shot already covers, in thousandths"`

	RiskShaken    int `json:"risk_shaken" range:"0..100000" help:"Damage first expected from a gun, for standing a round after an alarm"`
	RiskDetected  int `json:"risk_detected" range:"0..100000" help:"The same for standing when detected"`
	RiskDamaged   int `json:"risk_damaged" range:"0..100000" help:"The same for standing when damaged"`
	RiskDodging   int `json:"risk_dodging" range:"0..100000" help:"The same for dodging"`
	DodgeShaken   int `json:"dodge_shaken" range:"-100000..100000" help:"Damage that a dodge must save, a round after an alarm"`
	DodgeDetected int `json:"dodge_detected" range:"-100000..100000" help:"The same when detected"`
	DodgeDamaged  int `json:"dodge_damaged" range:"-100000..100000" help:"The same when damaged"`
	DodgeNoise    int `json:"dodge_noise" range:"0..100000" help:"The most that chance adds to those three"`

	RefugeNoise int `json:"refuge_noise" range:"0..100000" help:"The most that chance adds to the appeal of a cell to dodge to"`
	RefugeShort int `json:"refuge_short" range:"0..100000" help:"Appeal lost for each cell short of a full move"`
	RefugeEdge  int `json:"refuge_edge" range:"0..100000" help:"Appeal lost for each ring too near the edge"`
	RefugeCrowd int `json:"refuge_crowd" range:"0..100000" help:"Appeal lost for each cell too near a team mate"`
}

var hunterDefaults = hunterWeights{
	ScanPinned: 50, ScanHit: 1080, ScanShaken: 360, ScanCalm: 35, SecondScan: 510, Probe: 250, Search: 47, Patrol: 5,
	KillBonus: 3700, StaleTrace: 170, AimNoise: 890, Overlap: 230,
	RiskShaken: 290, RiskDetected: 250, RiskDamaged: 580, RiskDodging: 20,
	DodgeShaken: 200, DodgeDetected: -100, DodgeDamaged: -100, DodgeNoise: 145,
	RefugeNoise: 100, RefugeShort: 57, RefugeEdge: 47, RefugeCrowd: 18,
}
