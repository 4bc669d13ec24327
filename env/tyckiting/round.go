package tyckiting

import "slices"

// resolve plays a round from the stored lists. A bot that is shot dead takes
// part to the round's end: it still fires, sees, scans, is seen and echoes.
func (s *State) resolve() {
	s.events, s.audiences = s.events[:0], s.audiences[:0]
	s.lost, s.selfHarm, s.deaths = [seats]int{}, [seats]int{}, [seats]int{}
	s.collectActions()
	for _, action := range s.actions {
		if action.Kind == Move {
			s.move(action)
		}
	}
	for _, action := range s.actions {
		if action.Kind == Cannon && s.rules.inField(action.Pos) {
			s.fire(action)
		}
	}
	s.reportDeaths()
	s.look()
	s.scan()
	s.judge()
}

func (s *State) emit(to audience, event Event) {
	s.events, s.audiences = append(s.events, event), append(s.audiences, to)
}

func (s *State) collectActions() {
	clear(s.ordered)
	s.actions = s.actions[:0]
	for seat := range seats {
		for _, action := range s.stored[seat] {
			id := action.Bot
			if id < len(s.bots) && s.seatOf(id) == seat && s.bots[id].HP > 0 && !s.ordered[id] {
				s.ordered[id], s.actions = true, append(s.actions, action)
			}
		}
		s.participants[seat] = s.participants[seat][:0]
		for _, bot := range s.team(seat) {
			if bot.HP <= 0 {
				continue
			}
			s.participants[seat] = append(s.participants[seat], bot.ID)
			if !s.ordered[bot.ID] {
				s.emit(only(seat), Event{Kind: EventNoAction, Bot: bot.ID})
			}
		}
	}
}

func (s *State) move(action Action) {
	bot := &s.bots[action.Bot]
	to, negativeZero := clamp(action.Pos, s.rules.FieldRadius)
	blocked := !negativeZero && slices.Contains(s.asteroids, to)
	if blocked || to == bot.Pos || to.Dist(bot.Pos) > s.rules.Move {
		return
	}
	bot.Pos = to
	s.emit(only(s.seatOf(bot.ID)), Event{Kind: EventMove, Bot: bot.ID, Pos: to})
}

func (s *State) fire(action Action) {
	shooters := s.seatOf(action.Bot)
	for seat := range seats {
		for _, id := range s.participants[seat] {
			victim := &s.bots[id]
			damage := s.rules.Cannon + 1 - victim.Pos.Dist(action.Pos)
			if damage <= 0 {
				continue
			}
			lost := min(damage, max(victim.HP, 0))
			s.lost[seat] += lost
			if seat == shooters {
				s.selfHarm[seat] += lost
			}
			victim.HP -= damage
			s.emit(only(shooters), Event{Kind: EventHit, Source: action.Bot, Bot: id})
			s.emit(only(seat), Event{Kind: EventDamaged, Bot: id, Damage: damage})
		}
	}
}

func (s *State) reportDeaths() {
	for seat := range seats {
		for _, id := range s.participants[seat] {
			if s.bots[id].HP <= 0 {
				s.deaths[seat]++
				s.emit(everyone, Event{Kind: EventDie, Bot: id})
			}
		}
	}
}

func (s *State) look() {
	for seat := range seats {
		for _, viewer := range s.participants[seat] {
			for _, enemy := range s.participants[1-seat] {
				if pos := s.bots[enemy].Pos; pos.Dist(s.bots[viewer].Pos) <= s.rules.See {
					s.emit(only(seat), Event{Kind: EventSee, Source: viewer, Bot: enemy, Pos: pos})
				}
			}
		}
	}
	for seat := range seats {
		for _, viewer := range s.participants[seat] {
			s.reportAsteroids(seat, EventSeeAsteroid, s.bots[viewer].Pos, s.rules.See)
		}
	}
}

func (s *State) reportAsteroids(seat int, kind EventKind, centre Hex, radius int) {
	for _, asteroid := range s.asteroids {
		if asteroid.Dist(centre) <= radius {
			s.emit(only(seat), Event{Kind: kind, Pos: asteroid})
		}
	}
}

func (s *State) scan() {
	s.detected = s.detected[:0]
	for _, action := range s.actions {
		if action.Kind != Radar || !s.rules.inField(action.Pos) {
			continue
		}
		seat := s.seatOf(action.Bot)
		for _, enemy := range s.participants[1-seat] {
			if pos := s.bots[enemy].Pos; pos.Dist(action.Pos) <= s.rules.Radar {
				s.detected = append(s.detected, enemy)
				s.emit(only(seat), Event{Kind: EventRadarEcho, Pos: pos})
			}
		}
		s.reportAsteroids(seat, EventRadarEcho, action.Pos, s.rules.Radar)
	}
	for _, id := range s.detected {
		s.emit(only(s.seatOf(id)), Event{Kind: EventDetected, Bot: id})
	}
}

// judge counts the round's participants, not its survivors. So a team that is
// wiped out loses in the next round, and two such teams play on to the limit.
func (s *State) judge() {
	first, second := len(s.participants[0]) > 0, len(s.participants[1]) > 0
	s.winner = soleSeat(first, second)
	s.over = s.winner != noWinner || s.round >= s.rules.MaxCount
	if s.over && first && second {
		lead := s.participantsHP(0) - s.participantsHP(1)
		s.winner = soleSeat(lead > 0, lead < 0)
	}
}

func (s *State) participantsHP(seat int) int {
	sum := 0
	for _, id := range s.participants[seat] {
		sum += s.bots[id].HP
	}
	return sum
}
