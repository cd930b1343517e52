package testbed

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// ImpairNetwork delays and drops the packets between any two nodes, until stop is called. It
// stands in for netem, which not every kernel has: each node's link goes through a relay.
func ImpairNetwork(t *testing.T, delay time.Duration, loss float64) (stop func()) {
	t.Helper()
	ip := func(commands string) {
		Got(run(context.WithoutCancel(t.Context()), commands, nil, "ip", "-batch", "-"))(t)
	}
	var relays sync.WaitGroup
	var undo []func()
	for _, port := range Got(net.Interfaces())(t) {
		if !strings.HasPrefix(port.Name, "node") {
			continue
		}
		on := func(commands string) { ip(strings.ReplaceAll(commands, "NODE", port.Name)) }
		on("link add to-NODE type veth peer name via-NODE\nlink set to-NODE arp off up\nlink set via-NODE master lab0 up")
		node, bridge := Got(openLink(port.Name))(t), Got(openLink("to-"+port.Name))(t)
		on("link set NODE arp off nomaster")
		// A packet passes two links.
		relays.Go(func() { relay(node, bridge, delay/2, loss/2) })
		relays.Go(func() { relay(bridge, node, delay/2, loss/2) })
		undo = append(undo, func() {
			on("link delete to-NODE\nlink set NODE arp on master lab0")
			Must(t, errors.Join(node.Close(), bridge.Close()))
		})
	}
	stop = sync.OnceFunc(func() {
		for _, f := range undo {
			f()
		}
		relays.Wait()
	})
	t.Cleanup(stop)
	return stop
}

// openLink reads the frames that arrive at an interface, and sends others from it.
func openLink(name string) (*os.File, error) {
	link, err := net.InterfaceByName(name)
	if err != nil {
		return nil, err
	}
	fd, err := unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	everyProtocol := binary.NativeEndian.Uint16(binary.BigEndian.AppendUint16(nil, unix.ETH_P_ALL))
	return os.NewFile(uintptr(fd), name), errors.Join( //nolint:gosec // Not negative.
		// The header carries what the kernel has left undone, such as checksums.
		unix.SetsockoptInt(fd, unix.SOL_PACKET, unix.PACKET_VNET_HDR, 1),
		unix.SetsockoptInt(fd, unix.SOL_PACKET, unix.PACKET_IGNORE_OUTGOING, 1),
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUFFORCE, 8<<20),
		unix.Bind(fd, &unix.SockaddrLinklayer{Protocol: everyProtocol, Ifindex: link.Index}),
	)
}

func relay(from, to *os.File, delay time.Duration, loss float64) {
	type frame struct {
		bytes []byte
		due   time.Time
	}
	frames := make(chan frame, 4096)
	go func() {
		defer close(frames)
		for buffer := make([]byte, 1<<17); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			if rand.Float64() >= loss {
				frames <- frame{bytes.Clone(buffer[:n]), time.Now().Add(delay)}
			}
		}
	}()
	for f := range frames {
		time.Sleep(time.Until(f.due))
		_, _ = to.Write(f.bytes) // It is one more that is lost.
	}
}
