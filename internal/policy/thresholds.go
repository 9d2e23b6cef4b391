package policy

import (
	"cmp"
	"time"
)

// Thresholds tune fake detection. Zero stands for the default. docs/fakes.md has the rules that use them.
type Thresholds struct {
	// FarmPorts servers on one IP address are a farm.
	FarmPorts int `yaml:"farm_ports" range:"2 65536"`
	// CrowdedPorts servers on one IP address are a crowded host.
	CrowdedPorts int `yaml:"crowded_ports" range:"2 65536"`
	// MirrorLag is how old a copy of a roster can be and still be recognised.
	MirrorLag time.Duration `yaml:"mirror_lag" range:"0s 10m"`
}

// WithDefaults returns t with its default in place of each zero.
func (t Thresholds) WithDefaults() Thresholds {
	return Thresholds{
		FarmPorts:    cmp.Or(t.FarmPorts, 64),
		CrowdedPorts: cmp.Or(t.CrowdedPorts, 6),
		MirrorLag:    cmp.Or(t.MirrorLag, 200*time.Second),
	}
}
