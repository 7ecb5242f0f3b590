package main

import "github.com/urfave/cli/v3"

func offloadCommand() *cli.Command { return &cli.Command{Name: "offload", Hidden: true} }
