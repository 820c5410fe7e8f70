package dotenv

import "github.com/toolbelt/toolbelt"

// The codes that this package adds to those of package toolbelt.
const (
	// ErrInvalidKey means that an edit names a key that the dialect does not allow.
	ErrInvalidKey toolbelt.Code = "invalid_key"
	// ErrAmbiguousEdit means that an edit beside a stray quote would change how other lines read.
	ErrAmbiguousEdit toolbelt.Code = "ambiguous_edit"
	// ErrUnsupportedEncoding means that the file to edit is UTF-16.
	ErrUnsupportedEncoding toolbelt.Code = "unsupported_encoding"
	// ErrUnsavedChanges means that a switch would replace a .env that no profile holds.
	ErrUnsavedChanges toolbelt.Code = "unsaved_changes"
	// ErrProfileExists means that the profile to save .env as is already there.
	ErrProfileExists toolbelt.Code = "profile_exists"
)
