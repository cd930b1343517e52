package agent

import "testing"

func TestWhichLocksMayHoldUpTheApplier(t *testing.T) {
	t.Parallel()
	alter := row{"STATE": "Waiting for table metadata lock", "INFO": "ALTER TABLE `Orders` ADD total INT"}
	backup := row{"LOCK_TYPE": "Backup lock"}
	for reason, c := range map[string]struct {
		lock, wait      row
		anyHolder, want bool
	}{
		"The statement names the table.":    {lock: row{"TABLE_NAME": "orders"}, wait: alter, want: true},
		"Part of a word is no name.":        {lock: row{"TABLE_NAME": "order"}, wait: alter},
		"A name is no pattern.":             {lock: row{"TABLE_NAME": "(.*"}, wait: alter},
		"In the end any table's lock may.":  {lock: row{"TABLE_NAME": "items"}, wait: alter, anyHolder: true, want: true},
		"But never a backup's.":             {lock: backup, wait: alter, anyHolder: true},
		"Unless that is what it waits for.": {lock: backup, wait: row{"STATE": stateAwaitsHold}, want: true},
	} {
		if mayBlock(c.lock, c.wait, c.anyHolder) != c.want {
			t.Error(reason)
		}
	}
}
