// Package defaults is the one source of each setting's default. The library, the configuration and --help all read it.
package defaults

import "time"

// Sources.
const (
	GamePort      = 27015
	MasterFilter  = `\appid\10\gamedir\cstrike`
	ListTimeout   = 30 * time.Second
	MasterTimeout = 3 * time.Minute
	SteamTimeout  = 10 * time.Minute
	WitnessMaxAge = 3 * time.Hour
)

// LowestPort is the lowest that is probed on a stranger's word. Those below belong to other services. No setting changes it.
const LowestPort = 1024

// Probing.
const (
	Rate         = 2000
	HostRate     = 100
	Concurrency  = 20000
	Timeout      = time.Second
	Attempts     = 3
	SocketBuffer = 4 << 20
)

// Memory and the guard.
const (
	Out         = "out"
	Grace       = time.Hour
	ForgetAfter = 14 * 24 * time.Hour
	GuardRatio  = 0.5
)

// Fake detection.
const (
	FarmPorts    = 64
	CrowdedPorts = 6
	Namesakes    = 5
	MaxSlots     = 64
	MirrorLag    = 45 * time.Second
	RecheckAfter = 1200 * time.Millisecond
)

// The page.
const (
	Title      = "Rollcall"
	StaleAfter = 12 * time.Hour
)
