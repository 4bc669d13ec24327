package cluster

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/salvo/salvo/internal/remote"
)

// Announcements and refusals keep their subjects and their JSON in every version, so that
// any two can tell each other why they do not fit.
const announceSubject = "salvo.jobs"

func refusalSubject(job string) string   { return "salvo.job." + job + ".refusal" }
func specSubject(job string) string      { return "salvo.job." + job + ".spec" }
func heartbeatSubject(job string) string { return "salvo.job." + job + ".heartbeat" }
func resultSubject(job string) string    { return "salvo.job." + job + ".result" }
func workerSubject(id string) string     { return "salvo.worker." + id }

func workSubject(job, number string) string { return "salvo.work." + job + "." + number }

var (
	isID   = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`).MatchString
	isName = regexp.MustCompile(`^[\w .:/-]{1,100}$`).MatchString
)

func newID() string { return rand.Text()[:16] }

const (
	maxCores           = 4096
	heartbeatsPerLease = 20
)

// heartbeatInterval is the time between a job's announcements, and between a worker's heartbeats.
// A long lease does not stretch it, as newcomers would then wait long for their share.
func heartbeatInterval(lease time.Duration) time.Duration {
	return min(lease, DefaultLease) / heartbeatsPerLease
}

// announcement tells all workers that a job is on offer, or over.
type announcement struct {
	Protocol int           `json:"protocol"`
	Job      string        `json:"job"`
	Lease    time.Duration `json:"lease_ns"`
	Over     bool          `json:"over,omitempty"`
}

func parseAnnouncement(data []byte) (n announcement, err error) {
	if err := json.Unmarshal(data, &n); err != nil {
		return n, err
	}
	if !isID(n.Job) || n.Protocol == remote.Version && (n.Lease < minLease || n.Lease > maxLease) {
		return n, errors.New("it has an impossible job or lease")
	}
	return n, nil
}

// refusal is why a worker takes no part in a job.
type refusal struct {
	Worker string `json:"worker"`
	Reason string `json:"reason"`
}

// jobSpec is what a worker asks for once it has seen an announcement.
type jobSpec struct {
	Offer         remote.Offer
	Owner         identity
	Programs      map[string]string // from programDigests
	AllowMismatch bool
}

// heartbeat is a worker's sign of life, and says which parts the queue has given it.
type heartbeat struct {
	Worker, Name string // Worker is an ID that lasts for one stay in one job
	Cores        int
	Held         []int
	Taken        []int // those of Held that are new
	Leaving      bool
}

func parseHeartbeat(data []byte, parts int) (r heartbeat, err error) {
	if err := remote.Decode(data, &r); err != nil {
		return r, err
	}
	if !isID(r.Worker) || !isName(r.Name) || r.Cores < 1 || r.Cores > maxCores {
		return r, errors.New("it has an impossible name or number of cores")
	}
	if len(r.Held) > parts || slices.ContainsFunc(r.Held, func(part int) bool { return part < 0 || part >= parts }) {
		return r, fmt.Errorf("it claims a part that is not among the job's %d", parts)
	}
	return r, nil
}

// assignment is the reply to a heartbeat.
type assignment struct {
	Consumer  string // of the job's queue
	Quota     int    // of parts
	Keep      []int  // the parts that no other worker has taken since
	Dismissal string
}

// result is a worker's answer to a task.
type result struct {
	Worker string
	Task   int
	Answer []byte
	// One of these may stand for the answer: the text of a malformedError or a fatalError.
	Malformed, Fatal string
}
