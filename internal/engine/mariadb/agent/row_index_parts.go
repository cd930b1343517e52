package agent

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	// An index of rowIndexBytes fits every page size, and a part of longestPart every row format.
	rowIndexBytes, longestPart, mostParts = 1100, 760, 16
	// widestFixed is the size of the largest number.
	widestFixed = 32
)

// scannedTables returns the InnoDB tables with no unique key in which the applier may be looking for a row.
func scannedTables(c conn) ([]table, error) {
	scans, err := c.rows("SELECT DISTINCT DB FROM information_schema.PROCESSLIST WHERE " + isScanning)
	if err != nil || len(scans) == 0 {
		return nil, err
	}
	open, err := c.rows("SHOW OPEN TABLES WHERE In_use > 0")
	if err != nil {
		return nil, err
	}
	var tables []table
	for _, r := range open {
		t := table{database: r["Database"], name: r["Table"]}
		if !slices.ContainsFunc(scans, func(scan row) bool { return scan["DB"] == t.database }) {
			continue
		}
		// Beside a unique key that can be NULL, the server takes the first row that another index finds.
		found, err := c.rows(`SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND ENGINE = 'InnoDB' AND NOT EXISTS (
			SELECT 1 FROM information_schema.STATISTICS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND (NON_UNIQUE = 0 OR INDEX_NAME = ?))`,
			t.database, t.name, t.database, t.name, rowIndex)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 {
			tables = append(tables, t)
		}
	}
	return tables, nil
}

// isScanning is a condition on the process list.
const isScanning = "USER = 'system user' AND LOCATE('find_row', STATE) > 0"

// rowIndexFor returns the parts of a table's row index, if the volume has room for one.
func (s *session) rowIndexFor(t table) (string, error) {
	var size uint64
	if err := s.db.QueryRowContext(s.ctx, "SELECT DATA_LENGTH FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
		t.database, t.name).Scan(&size); err != nil {
		return "", fmt.Errorf("cannot read its size: %w", err)
	}
	// The index is at most as large as the rows, and sorting it takes twice that again.
	if s.Volume.Free() < 4*size {
		return "", errors.New("it has no primary key, and the volume has no room to index it")
	}
	columns, err := s.rows(`SELECT COLUMN_NAME, DATA_TYPE, COLUMN_KEY, CHARACTER_MAXIMUM_LENGTH AS length, CHARACTER_OCTET_LENGTH AS bytes FROM information_schema.COLUMNS
		WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND IS_GENERATED = 'NEVER' AND LOCATE('COMPRESSED', COLUMN_TYPE) = 0 ORDER BY ORDINAL_POSITION`, t.database, t.name)
	if err != nil {
		return "", err
	}
	parts := rowIndexParts(columns)
	if parts == "" {
		return "", errors.New("it has no primary key, and no column that could begin an index")
	}
	return parts, nil
}

var (
	stringType  = regexp.MustCompile(`char$|binary$|text$|blob$`)
	spatialType = regexp.MustCompile(`^geometry|point$|linestring$|polygon$|^vector$`)
)

// rowIndexParts covers as much of each row as an index can. The strings share the room that is left.
func rowIndexParts(columns []row) string {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c row) bool { return spatialType.MatchString(c["DATA_TYPE"]) || c["bytes"] == "0" })
	// An index that began as a foreign key's own does would take its place.
	first := slices.IndexFunc(columns, func(c row) bool { return c["COLUMN_KEY"] == "" })
	if first < 0 {
		return ""
	}
	columns = slices.Concat(columns[first:], columns[:first])[:min(len(columns), mostParts)]
	texts := slices.DeleteFunc(slices.Clone(columns), func(c row) bool { return !stringType.MatchString(c["DATA_TYPE"]) })
	room, prefixes := rowIndexBytes-widestFixed*uint64(len(columns)-len(texts)), map[string]string{} //nolint:gosec // Not negative.
	slices.SortStableFunc(texts, func(a, b row) int { return cmp.Compare(a.number("bytes"), b.number("bytes")) })
	for i, c := range texts {
		// The server gives a TEXT column's length in bytes, so four to a character is the safe guess.
		const widestCharacter = 4
		length := min(c.number("length"), min(room/uint64(len(texts)-i), longestPart)/widestCharacter) //nolint:gosec // Not negative.
		if strings.HasPrefix(c["DATA_TYPE"], "tiny") {
			length = min(length, 255/widestCharacter)
		}
		room -= length * widestCharacter
		prefixes[c["COLUMN_NAME"]] = fmt.Sprintf("(%d)", length)
	}
	var parts []string
	for _, c := range columns {
		parts = append(parts, identifier(c["COLUMN_NAME"])+prefixes[c["COLUMN_NAME"]])
	}
	return strings.Join(parts, ", ")
}
