package checkpoint

import (
	"hash/maphash"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// entryCache keeps the pods of one file by a hash of their bytes, so that a new version costs only its changed pods.
type entryCache struct {
	seed         maphash.Seed
	before, next map[uint64]*snapshot.CheckpointEntry
	// budget is that of the next version. A known pod is spent too, so that the cache changes no result.
	budget budget
}

// nextVersion forgets the pods that the last version did not have.
func (c *entryCache) nextVersion() {
	if c.next == nil {
		c.seed = maphash.MakeSeed()
	}
	c.budget = budget{}
	c.before = c.next
	c.next = make(map[uint64]*snapshot.CheckpointEntry, len(c.next))
}

// add appends the pod that these bytes hold. Unless it is known, decode must append it.
func (c *entryCache) add(contents *snapshot.CheckpointContents, uid string, encoded []byte, decode func() error) error {
	hash := maphash.Bytes(c.seed, encoded) ^ maphash.String(c.seed, uid)
	if entry := c.before[hash]; entry != nil {
		contents.Pods = append(contents.Pods, *entry)
		c.next[hash] = entry
		return c.budget.spend(entriesOf(entry))
	}
	if err := decode(); err != nil {
		return err
	}
	entry := new(contents.Pods[len(contents.Pods)-1])
	if err := c.budget.spend(entriesOf(entry)); err != nil {
		return err
	}
	if contents.Problem == "" { // a pod with a problem must report it each time
		c.next[hash] = entry
	}
	return nil
}
