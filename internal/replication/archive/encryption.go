package archive

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"filippo.io/age"

	"holdfast.dev/holdfast/internal/backup/store"
)

func encrypts(k store.Keys) bool { return k.Recipients != "" }

type plain struct{ io.Writer }

func (plain) Close() error { return nil }

// encrypt passes w on as it is if there are no recipients.
func encrypt(w io.Writer, k store.Keys) (io.WriteCloser, error) {
	if !encrypts(k) {
		return plain{w}, nil
	}
	recipients, err := age.ParseRecipients(strings.NewReader(k.Recipients))
	if err != nil {
		return nil, fmt.Errorf("cannot read the keys to encrypt for: %w", err)
	}
	return age.Encrypt(w, recipients...)
}

// A KeyError says that data is encrypted, and that no key at hand opens it.
type KeyError struct{ HasKeys bool }

func (e KeyError) Error() string {
	if e.HasKeys {
		return "none of the private keys that were given opens it: add the right one to the Secret in keySecretRef"
	}
	return "it is encrypted, and no private key was given: name a Secret with one in keySecretRef"
}

func decrypt(r io.Reader, k store.Keys) (io.Reader, error) {
	if k.Identities == "" {
		return nil, KeyError{}
	}
	identities, err := age.ParseIdentities(strings.NewReader(k.Identities))
	if err != nil {
		return nil, errors.New("the private keys cannot be read")
	}
	r, err = age.Decrypt(r, identities...)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return nil, KeyError{HasKeys: true}
	}
	return r, err
}

// decryptBackup names the public keys, by which a person can find a private one.
func decryptBackup(r io.Reader, m Manifest, k store.Keys) (io.Reader, error) {
	if len(m.Recipients) == 0 {
		return r, nil
	}
	r, err := decrypt(r, k)
	if _, lacksKey := errors.AsType[KeyError](err); lacksKey {
		return nil, fmt.Errorf("cannot open backup %s: %w. It is encrypted for %s", m.Name, err, strings.Join(m.Recipients, ", "))
	}
	return r, err
}

// readAhead gives decryption a goroutine of its own. It would otherwise take turns with decompression.
func readAhead(r io.Reader) io.ReadCloser {
	const size = 1 << 20
	out, in := io.Pipe()
	go func() {
		w := bufio.NewWriterSize(in, size)
		_, err := w.ReadFrom(r)
		in.CloseWithError(cmp.Or(err, w.Flush()))
	}()
	return struct {
		io.Reader
		io.Closer
	}{bufio.NewReaderSize(out, size), out}
}
