package train

// Keys lists the names that Set takes.
func (s *Settings) Keys() []string {
	var keys []string
	for _, setting := range s.table() {
		keys = append(keys, setting.Key)
	}
	return keys
}
