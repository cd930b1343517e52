package agent

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// flagSync is FS_SYNC_FL, the attribute that chattr calls S.
const flagSync = 0x8

// writeThrough makes every write to a directory's new files wait for the disk. On
// ext4 and XFS, new files and directories inherit that. The owner needs no privilege.
func writeThrough(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer f.Close()
	flags, err := unix.IoctlGetUint32(int(f.Fd()), unix.FS_IOC_GETFLAGS)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(f.Fd()), unix.FS_IOC_SETFLAGS, int(flags|flagSync))
	}
	if err != nil {
		return fmt.Errorf("cannot set the sync attribute of %s: %w", dir, err)
	}
	return nil
}

// checkWriteThrough fails unless a new file in dir inherits the attribute. Some file
// systems take it, and do not pass it on.
func checkWriteThrough(dir string) error {
	f, err := os.CreateTemp(dir, ".probe")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	defer f.Close()
	flags, err := unix.IoctlGetUint32(int(f.Fd()), unix.FS_IOC_GETFLAGS)
	if err == nil && flags&flagSync == 0 {
		return fmt.Errorf("new files in %s do not inherit its sync attribute", dir)
	}
	return err
}
