//go:build !linux

package rig

import "time"

func wait(length time.Duration) { time.Sleep(length) }
