package main

import (
	"context"
	"net"
	"os"
)

// Without the variable, only the names in the hosts file can be looked up.
func init() {
	net.DefaultResolver = &net.Resolver{
		PreferGo: true,
		Dial: func(context.Context, string, string) (net.Conn, error) {
			return net.Dial("udp4", os.Getenv("ROLLCALL_TEST_RESOLVER"))
		},
	}
}
