package env

// Copier is a state or an encoder that can cheaply become a copy of another, which was made from the same rules.
type Copier interface {
	CopyFrom(other any)
}

// Searchable is the state of a game that hides nothing, in which a player can look ahead.
type Searchable interface {
	State
	Copier
	// Follow sets up the position that a view shows, and returns the seat that it is for. Unless
	// it is a game's first, the state holds that seat's view before, which may tell what this one does not.
	Follow(view View, first bool) (seat int)
}
