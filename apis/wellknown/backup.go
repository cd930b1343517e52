package wellknown

// ConditionBackupCurrent is False while backups are late or failing.
const ConditionBackupCurrent = "BackupCurrent"

// Actions of a service that has backups.
const (
	// ActionBackup takes a backup now.
	ActionBackup Action = "backup"
	// ActionDrill restores the latest backup in a throwaway pod now, and checks it.
	ActionDrill Action = "drill"
	// ActionStartEmpty lets a new service start although a predecessor has left
	// backups. Its token names the predecessor's history, so that Git cannot
	// replay it against a later one.
	ActionStartEmpty Action = "start-empty"
)

// Keys of the Secret that opens a bucket.
const (
	KeyAccessKeyID     = "AWS_ACCESS_KEY_ID"
	KeySecretAccessKey = "AWS_SECRET_ACCESS_KEY"
	// KeySessionToken is optional.
	KeySessionToken = "AWS_SESSION_TOKEN"

	// A Secret for Azure has one of these two.
	KeyAzureKey = "AZURE_STORAGE_KEY"
	KeyAzureSAS = "AZURE_STORAGE_SAS_TOKEN"

	KeyGoogleCredentials = "credentials.json"
)

// KeyBackupKey holds the private key in a service's own Secret for its encrypted backups.
const KeyBackupKey = "key.txt"
