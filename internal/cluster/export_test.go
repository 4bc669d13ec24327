package cluster

import "context"

// StoreForNobody sends a request through the object store to a worker that is not there.
func (c *Cluster) StoreForNobody(ctx context.Context) error {
	_, err := c.link.call(ctx, route{workerSubject("nobody"), LongestLease}, []byte("shards"), true)
	return err
}

// Posing returns the options for a worker with another version or other kernel bits.
func (o WorkerOptions) Posing(version, bits string) WorkerOptions {
	o.identity = ownIdentity()
	o.identity.Version += version
	o.identity.Bits += bits
	return o
}
