package diag

import "fmt"

// Catch, when deferred, turns a panic into an error. A program that embeds rs4gc must outlive our bugs.
func Catch(err *error) {
	if problem := recover(); problem != nil {
		*err = fmt.Errorf("internal error: %v. This is a bug in rs4gc: please report it with this module", problem)
	}
}
