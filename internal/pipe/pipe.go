// Package pipe makes a quick exchange of messages with another process cheaper.
package pipe
