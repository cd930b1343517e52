package egress

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// sharedSpace is not private to netip, and many clusters number their pods from it.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

// A rule allows a range of addresses, a name, or the names under a suffix.
type rule struct {
	prefix       netip.Prefix
	host, suffix string
	// port is zero for any.
	port uint16
}

type rules []rule

// parse reads one rule a line. A # starts a comment.
func parse(text string) (rules, error) {
	var out rules
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.ToLower(strings.TrimSpace(line)); line == "" {
			continue
		}
		r, ok := parseRule(line)
		if !ok {
			return nil, fmt.Errorf("write one entry a line, such as ca.example.com, *.example.com:7054 or 10.1.0.0/16, in place of %q", line)
		}
		out = append(out, r)
	}
	return out, nil
}

func parseRule(line string) (rule, bool) {
	if prefix, err := netip.ParsePrefix(line); err == nil {
		return rule{prefix: prefix}, true
	}
	if ip, err := netip.ParseAddr(line); err == nil {
		return rule{prefix: netip.PrefixFrom(ip, ip.BitLen())}, true
	}
	if at, err := netip.ParseAddrPort(line); err == nil {
		return rule{prefix: netip.PrefixFrom(at.Addr(), at.Addr().BitLen()), port: at.Port()}, at.Port() != 0
	}
	host, digits, hasPort := strings.Cut(line, ":")
	port, err := strconv.ParseUint(digits, 10, 16)
	name, wild := strings.CutPrefix(strings.TrimSuffix(host, "."), "*.")
	r := rule{host: name, port: uint16(port)}
	if wild {
		r.host, r.suffix = "", "."+name
	}
	return r, len(validation.IsDNS1123Subdomain(name)) == 0 && (!hasPort || err == nil && port != 0)
}

func (r rule) admits(port uint16) bool { return r.port == 0 || r.port == port }

func (r rule) names(host string, port uint16) bool {
	return r.admits(port) && (r.host != "" && r.host == host || r.suffix != "" && strings.HasSuffix(host, r.suffix))
}

// name reports whether a name may be looked up at all.
func (rs rules) name(host string, port uint16) bool {
	return slices.ContainsFunc(rs, func(r rule) bool { return r.names(host, port) })
}

// allow never lets a name alone lead to the provider's own machine, nor a
// wildcard, under which a tenant may own a name, into a private network.
func (rs rules) allow(host string, port uint16, addr netip.Addr) bool {
	return slices.ContainsFunc(rs, func(r rule) bool {
		if r.prefix.IsValid() {
			return r.admits(port) && r.prefix.Contains(addr)
		}
		return r.names(host, port) && addr.IsGlobalUnicast() && (r.host != "" || !addr.IsPrivate() && !sharedSpace.Contains(addr))
	})
}
