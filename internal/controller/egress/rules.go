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
		line = strings.ToLower(strings.TrimSpace(line))
		if line == "" {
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
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return r, false
	}
	validPort := err == nil && port != 0
	return r, !hasPort || validPort
}

func (r rule) admits(port uint16) bool { return r.port == 0 || r.port == port }

func (r rule) names(host string, port uint16) bool {
	if !r.admits(port) {
		return false
	}
	exact := r.host != "" && r.host == host
	byWildcard := r.suffix != "" && strings.HasSuffix(host, r.suffix)
	return exact || byWildcard
}

// name reports whether a name may be looked up at all.
func (rs rules) name(host string, port uint16) bool {
	return slices.ContainsFunc(rs, func(r rule) bool { return r.names(host, port) })
}

// allow reports whether an address of a host may be dialled. A rule that gives a name
// never allows the provider's own machine. A wildcard allows no private network either,
// because a tenant may own a name under it.
func (rs rules) allow(host string, port uint16, addr netip.Addr) bool {
	return slices.ContainsFunc(rs, func(r rule) bool {
		if r.prefix.IsValid() {
			return r.admits(port) && r.prefix.Contains(addr)
		}
		if !r.names(host, port) || !addr.IsGlobalUnicast() {
			return false
		}
		public := !addr.IsPrivate() && !sharedSpace.Contains(addr)
		return r.host != "" || public
	})
}
