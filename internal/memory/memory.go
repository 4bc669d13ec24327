// Package memory says how much memory this process may use.
package memory

import (
	"math"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

// Limit is the least of the machine's memory, its container's and the process's own limit, in bytes.
var Limit = sync.OnceValue(func() uint64 {
	limit := processLimit()
	if total := memory.TotalMemory(); total > 0 {
		limit = min(limit, total)
	}
	if container, err := memlimit.FromCgroup(); err == nil {
		limit = min(limit, container)
	}
	return limit
})

const unlimited = math.MaxUint64
