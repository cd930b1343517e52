package egress

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
)

// Nothing is dialled or looked up.
func FuzzAllowedHosts(f *testing.F) {
	f.Add("ca.example.com:7054 # ours\n*.example.org", "a.example.org", uint16(443), []byte{203, 0, 113, 5})
	f.Add("*.example.org.", "a.example.org", uint16(443), []byte{100, 64, 0, 1})
	f.Add("\ufeffself.example.org\r\n10.2.0.0/16\n[fd00::1]:443", "self.example.org", uint16(443), []byte{127, 0, 0, 1})
	f.Fuzz(func(t *testing.T, list, host string, port uint16, ip []byte) {
		rs, err := parse(list)
		addr, ok := netip.AddrFromSlice(ip)
		if addr = addr.Unmap(); err != nil || !ok || !rs.allow(host, port, addr) {
			return
		}
		if slices.ContainsFunc(rs, func(r rule) bool { return r.prefix.Contains(addr) }) {
			return
		}
		if addr.IsLoopback() || addr.IsLinkLocalUnicast() || addr.IsUnspecified() || addr.IsMulticast() {
			t.Fatalf("a name alone leads to %s", addr)
		}
		list = strings.ToLower(list)
		if strings.Contains(list, host) {
			return
		}
		under := false
		for i := range host {
			under = under || host[i] == '.' && strings.Contains(list, "*"+host[i:])
		}
		if !under || addr.IsPrivate() || sharedSpace.Contains(addr) {
			t.Fatalf("%q is not listed, and leads to %s", host, addr)
		}
	})
}
