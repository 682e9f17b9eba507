//go:build !linux

package main

func relaxTimers() error { return nil }
