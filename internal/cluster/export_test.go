package cluster

// Posing returns the options for a worker with another version or other kernel bits.
func (o WorkerOptions) Posing(version, bits string) WorkerOptions {
	o.identity = ownIdentity()
	o.identity.Version += version
	o.identity.Bits += bits
	return o
}
