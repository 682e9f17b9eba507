//go:build !linux

package main

func allowLateTimers() {}
