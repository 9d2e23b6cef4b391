package cli

import (
	"strconv"

	"github.com/alecthomas/kong"

	"github.com/rollcall-list/rollcall/internal/defaults"
	"github.com/rollcall-list/rollcall/internal/phrase"
)

// helpDefaults are the defaults that a flag's help can name, as ${rate} and so on.
func helpDefaults() kong.Vars {
	return kong.Vars{
		"out":             defaults.Out,
		"list_timeout":    phrase.Duration(defaults.ListTimeout),
		"master_timeout":  phrase.Duration(defaults.MasterTimeout),
		"steam_timeout":   phrase.Duration(defaults.SteamTimeout),
		"witness_max_age": phrase.Duration(defaults.WitnessMaxAge),
		"rate":            strconv.Itoa(defaults.Rate),
		"host_rate":       strconv.Itoa(defaults.HostRate),
		"concurrency":     strconv.Itoa(defaults.Concurrency),
		"timeout":         phrase.Duration(defaults.Timeout),
		"attempts":        strconv.Itoa(defaults.Attempts),
		"socket_buffer":   strconv.Itoa(defaults.SocketBuffer),
		"grace":           phrase.Duration(defaults.Grace),
		"forget_after":    phrase.Duration(defaults.ForgetAfter),
	}
}
