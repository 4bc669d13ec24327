package league

import (
	"fmt"

	"github.com/salvo/salvo/agents/policy"
)

// Attack is a spell in which an exploiter takes the learner's place, and meets the run's frozen
// policy in every game. Self-play sees only the weaknesses that its own style brings out.
type Attack struct {
	UnderWay    bool
	Target      int // its ID, among the retired
	From, Until int // in the run's steps; they stay once it is over
}

// Target is the policy under attack, or nil.
func (l *League) Target() *Member {
	if !l.Attack.UnderWay {
		return nil
	}
	return l.Member(l.Attack.Target)
}

// AttackIsDue once a run has found its feet, and then whenever its steps have grown by half.
func (l *League) AttackIsDue(updates, steps int, wanted Settings) bool {
	const firstAfterSnapshots = 50
	return wanted.Exploit > 0 && !l.Attack.UnderWay && updates >= firstAfterSnapshots*wanted.Every && 2*steps >= 3*l.Attack.From
}

// BeginAttack freezes a policy.
func (l *League) BeginAttack(target *policy.Policy, update, steps int, wanted Settings) {
	frozen := target.Clone()
	state := MemberState{ID: l.NextID, Name: fmt.Sprint("policy@", steps), Update: update, Steps: steps}
	l.Retired, l.NextID = append(l.Retired, &Member{MemberState: state, Network: frozen, Average: frozen}), l.NextID+1
	l.Attack = Attack{UnderWay: true, Target: state.ID, From: steps, Until: steps + int(wanted.Exploit*float64(steps)/2)}
}

// EndAttack adds the exploiter to the snapshots, where it is met for as long as it wins.
func (l *League) EndAttack(exploiter *policy.Policy, update int, wanted Settings) {
	l.Attack.UnderWay = false
	state := MemberState{Name: fmt.Sprint("exploiter@", l.Attack.From), Update: update, Steps: l.Attack.From, Exploiter: true}
	l.add(&Member{MemberState: state, Network: exploiter, Average: exploiter}, wanted)
}
