package halite4

// corsairWeights tune the bot "corsair". Tasks are valued in halite a turn, and
// moves in halite.
type corsairWeights struct {
	Overhead  float64 `json:"overhead" range:"0.1..100" help:"Turns added to every trip when tasks are compared"`
	WayBack   float64 `json:"way_back" range:"0..100" help:"How much the way home from a cell counts against it"`
	Haste     float64 `json:"haste" range:"0..100" help:"Pull of cargo towards home while ships are being bought"`
	LateHaste float64 `json:"late_haste" range:"0..100" help:"The same afterwards"`
	Alarm     float64 `json:"alarm" range:"0..100" help:"Growth of that pull with the threat to the ship"`
	Caution   float64 `json:"caution" range:"0..1000" help:"Halite that a cell loses for each move that threats add to its way home"`
	Remote    float64 `json:"remote" range:"0..100" help:"Growth of that loss with the distance from home"`
	WaryStart float64 `json:"wary_start" range:"1..1e6" help:"Turn by which that loss is counted in full"`
	Sticky    float64 `json:"sticky" range:"0..100" help:"Factor in favour of the cell that a ship is on"`
	Stubble   float64 `json:"stubble" range:"0..100" help:"Cells are left to grow at this share of the board's mean"`

	FarmStart    float64 `json:"farm_start" range:"0..1e6" help:"Turn at which farming begins"`
	FarmSlope    float64 `json:"farm_slope" range:"0..1000" help:"Rise in each turn of the halite at which a crop is ripe"`
	FarmReach    float64 `json:"farm_reach" range:"0..100" help:"Distance from a shipyard at which its farm has faded out"`
	FarmSpan     float64 `json:"farm_span" range:"0..100" help:"The same for the summed distance from two shipyards"`
	Ripe         float64 `json:"ripe" range:"0..100" help:"Added worth of a ripe crop, as a share"`
	Theft        float64 `json:"theft" range:"0..100" help:"How much sooner a crop is cut where enemies outnumber us"`
	Blight       float64 `json:"blight" range:"0..1000" help:"How much sooner all crops are cut when rivals take what grows"`
	HarvestStart float64 `json:"harvest_start" range:"0..1e6" help:"Turns before the end at which the harvest begins"`
	HarvestEnd   float64 `json:"harvest_end" range:"0..1e6" help:"Turns before the end from which nothing is left to grow"`
	Patrol       float64 `json:"patrol" range:"0..100" help:"Worth of standing guard over a crop"`
	Repel        float64 `json:"repel" range:"0..100" help:"Worth of closing on an empty enemy in the farm"`

	HuntStart float64 `json:"hunt_start" range:"1..1e6" help:"Turn by which hunting has its full worth"`
	Hunt      float64 `json:"hunt" range:"0..100" help:"Worth of a place in a pack, as a share of the prey's"`
	Bounty    float64 `json:"bounty" range:"0..100" help:"Worth of sinking a ship, as a share of one's own"`
	Trespass  float64 `json:"trespass" range:"0..100" help:"Added worth of prey in the farm, as a share"`
	Tether    float64 `json:"tether" range:"0..100" help:"Fall in the worth of prey with its distance from our shipyards"`
	Pack      float64 `json:"pack" range:"0.1..100" help:"Number of hunters near prey that makes a full pack"`
	CutOff    float64 `json:"cut_off" range:"0..100" help:"Factor in favour of the places between prey and its home"`
	Slip      float64 `json:"slip" range:"0.0001..1" help:"Odds that prey takes an unsafe move rather than a safe one"`
	Strike    float64 `json:"strike" range:"0..100" help:"Factor on the worth of entering a cell where prey may go"`
	Escort    float64 `json:"escort" range:"0..100" help:"Worth of joining a chased ship, as a share of its own"`
	Raid      float64 `json:"raid" range:"0..100" help:"Worth of ramming a shipyard, as a share of its price"`
	RaidReach float64 `json:"raid_reach" range:"0..100" help:"Distance from our shipyards within which any other is rammed"`
	RaidLead  float64 `json:"raid_lead" range:"0..1000" help:"Lead in ships from which the closest rival's shipyards are rammed"`

	Stride   float64 `json:"stride" range:"0.01..1000" help:"Least worth of a move towards a goal"`
	Homing   float64 `json:"homing" range:"0..100" help:"Factor on that for a ship on its way home"`
	Detour   float64 `json:"detour" range:"0..100" help:"Moves that a unit of threat adds to a way home"`
	Laden    float64 `json:"laden" range:"0..100" help:"Threat of an enemy with cargo, against an empty one"`
	Shelter  float64 `json:"shelter" range:"0..100" help:"How much our empty ships lessen a threat"`
	Trap     float64 `json:"trap" range:"0..1" help:"Chance of losing a ship that has no safe exit next turn"`
	Corner   float64 `json:"corner" range:"0..1" help:"Factor on that chance for each safe exit, and again if the exit leads on"`
	Fear     float64 `json:"fear" range:"0..100" help:"Factor on the risk of meeting a lighter enemy"`
	Trade    float64 `json:"trade" range:"0..100" help:"The same for an enemy of equal cargo"`
	Bold     float64 `json:"bold" range:"0..100" help:"Factor on that fear in the farm"`
	Doorstep float64 `json:"doorstep" range:"0..100" help:"The same beside our shipyards"`
	Sally    float64 `json:"sally" range:"0..1" help:"Chance of attacking an enemy that keeps cargo out of a shipyard"`

	SpawnEnd     float64 `json:"spawn_end" range:"0..1e6" help:"Turns before the end at which spawning stops"`
	MostShips    int     `json:"most_ships" range:"1..1000" help:"The largest fleet"`
	SecondYard   float64 `json:"second_yard" range:"0..1000" help:"Ships that a second shipyard waits for"`
	ShipsPerYard float64 `json:"ships_per_yard" range:"0..1000" help:"More ships that each further one waits for"`
	YardSpacing  float64 `json:"yard_spacing" range:"1..100" help:"Best distance between shipyards"`
	Triangle     float64 `json:"triangle" range:"0..100" help:"Loss of a site's worth for each move too far from a second shipyard"`
	Elbow        float64 `json:"elbow" range:"0.1..100" help:"Distance from enemy shipyards at which a site has its full worth"`
	YardEnd      float64 `json:"yard_end" range:"0..1e6" help:"Turns before the end at which building stops"`
}

var defaultCorsairWeights = corsairWeights{
	Overhead: 2.29, WayBack: 0.602, Haste: 0.822, LateHaste: 0.558, Alarm: 0.802,
	Caution: 22.5, Remote: 0.555, WaryStart: 40.2, Sticky: 1.19, Stubble: 0.406,
	FarmStart: 26.5, FarmSlope: 2.08, FarmReach: 4.86, FarmSpan: 14.1, Ripe: 0.363, Theft: 0.143, Blight: 3.52,
	HarvestStart: 89.8, HarvestEnd: 30.4, Patrol: 0.0102, Repel: 0.419,
	HuntStart: 63.7, Hunt: 0.0937, Bounty: 0.539, Trespass: 0.878, Tether: 0.0546, Pack: 2.14, CutOff: 1.56,
	Slip: 0.0211, Strike: 1.12, Escort: 0.0436, Raid: 0.0752, RaidReach: 1.95, RaidLead: 13.4,
	Stride: 12.9, Homing: 1.46, Detour: 0.879, Laden: 0.156, Shelter: 0.271, Trap: 0.169, Corner: 0.539,
	Fear: 1.5, Trade: 1.7, Bold: 0.305, Doorstep: 0.395, Sally: 0.3,
	SpawnEnd: 112, MostShips: 60, SecondYard: 7.93, ShipsPerYard: 4.4,
	YardSpacing: 6.98, Triangle: 0.194, Elbow: 6.54, YardEnd: 93.2,
}
