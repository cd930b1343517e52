package credentials

import (
	"crypto/rand"
	"encoding/base64"
	"strings"
)

// newPassword returns 32 characters that need no escape in a URL or a shell. It has
// two or more of each class, as servers' password policies ask, and starts with a
// letter, so that no program takes it for an option or a number.
func newPassword() string {
	const lower, upper = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	for random := make([]byte, 24); ; {
		_, _ = rand.Read(random) // It never fails.
		password := base64.RawURLEncoding.EncodeToString(random)
		suits := strings.ContainsAny(password[:1], lower+upper)
		for _, class := range []string{lower, upper, "0123456789", "-_"} {
			suits = suits && strings.IndexAny(password, class) < strings.LastIndexAny(password, class)
		}
		if suits {
			return password
		}
	}
}
