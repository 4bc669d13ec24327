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

// Notices and refusals keep their subjects and their JSON in every version, so that
// any two can tell each other why they do not fit.
const noticeSubject = "salvo.jobs"

func refusalSubject(job string) string { return "salvo.job." + job + ".refusal" }
func termsSubject(job string) string   { return "salvo.job." + job + ".terms" }
func reportSubject(job string) string  { return "salvo.job." + job + ".report" }
func resultSubject(job string) string  { return "salvo.job." + job + ".result" }
func workerSubject(id string) string   { return "salvo.worker." + id }

func workSubject(job, number string) string { return "salvo.work." + job + "." + number }

var (
	isID   = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`).MatchString
	isName = regexp.MustCompile(`^[\w .:/-]{1,100}$`).MatchString
)

func newID() string { return rand.Text()[:16] }

const (
	mostCores    = 4096
	beatsInLease = 20
)

// beatOf is the time between a job's notices, and between a worker's reports. A long
// lease does not stretch it, as newcomers would then wait long for their share.
func beatOf(lease time.Duration) time.Duration { return min(lease, DefaultLease) / beatsInLease }

// notice tells all workers that a job is on offer, or over.
type notice struct {
	Protocol int           `json:"protocol"`
	Job      string        `json:"job"`
	Lease    time.Duration `json:"lease_ns"`
	Over     bool          `json:"over,omitempty"`
}

func parseNotice(data []byte) (n notice, err error) {
	if err := json.Unmarshal(data, &n); err != nil {
		return n, err
	}
	if !isID(n.Job) || n.Protocol == remote.Version && (n.Lease < ShortestLease || n.Lease > LongestLease) {
		return n, errors.New("it has an impossible job or lease")
	}
	return n, nil
}

// refusal is why a worker takes no part in a job.
type refusal struct {
	Worker string `json:"worker"`
	Reason string `json:"reason"`
}

// terms is what a worker asks for once it has seen a notice.
type terms struct {
	Offer         remote.Offer
	Owner         identity
	AllowMismatch bool
}

// report is a worker's sign of life, and says which parts the queue has given it.
type report struct {
	Worker, Name string // Worker is an ID that lasts for one stay in one job
	Cores        int
	Held         []int
	Taken        []int // those of Held that are new
	Leaving      bool
}

func parseReport(data []byte, parts int) (r report, err error) {
	if err := remote.Decode(data, &r); err != nil {
		return r, err
	}
	if !isID(r.Worker) || !isName(r.Name) || r.Cores < 1 || r.Cores > mostCores {
		return r, errors.New("it has an impossible name or number of cores")
	}
	if len(r.Held) > parts || slices.ContainsFunc(r.Held, func(part int) bool { return part < 0 || part >= parts }) {
		return r, fmt.Errorf("it claims a part that is not among the job's %d", parts)
	}
	return r, nil
}

// share is the reply to a report.
type share struct {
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
}
