package protocol

import (
	"crypto/sha1"
	"fmt"
)

// Accounts are the databases and users that are to exist.
type Accounts struct {
	Databases []Database `json:"databases,omitempty"`
	Users     []User     `json:"users,omitempty"`
}

// A Database is created if it is missing.
type Database struct {
	Name         string `json:"name"`
	CharacterSet string `json:"characterSet,omitempty"`
	Collation    string `json:"collation,omitempty"`
}

// A User may connect from any host.
type User struct {
	Name string `json:"name"`
	// PasswordHash is empty while the password is unknown. The user is then
	// left as it is.
	PasswordHash string `json:"passwordHash,omitempty"`
	Admin        bool   `json:"admin,omitempty"`
	// Grants map a database to ReadOnly, ReadWrite or Owner.
	Grants map[string]string `json:"grants,omitempty"`
	Tables []TableGrant      `json:"tables,omitempty"`
	// Privileges are on the whole server.
	Privileges []string `json:"privileges,omitempty"`
	Limits     *Limits  `json:"limits,omitempty"`
}

// The levels of access beyond ReadOnly.
const (
	AccessReadWrite = "ReadWrite"
	AccessOwner     = "Owner"
)

// A TableGrant gives access to one table, or only to some of its columns.
type TableGrant struct {
	Database string   `json:"database"`
	Table    string   `json:"table"`
	Access   string   `json:"access"`
	Columns  []string `json:"columns,omitempty"`
}

// Limits bound a user. Zero is no limit.
type Limits struct {
	Connections        uint64 `json:"connections,omitempty"`
	ConnectionsPerHour uint64 `json:"connectionsPerHour,omitempty"`
	QueriesPerHour     uint64 `json:"queriesPerHour,omitempty"`
	UpdatesPerHour     uint64 `json:"updatesPerHour,omitempty"`
	StatementSeconds   uint64 `json:"statementSeconds,omitempty"`
}

// HashPassword returns what mysql_native_password stores, so that no password
// reaches an agent, a statement or a binary log.
func HashPassword(password []byte) string {
	once := sha1.Sum(password)
	return fmt.Sprintf("*%X", sha1.Sum(once[:]))
}
