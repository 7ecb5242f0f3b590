package main

import "github.com/urfave/cli/v3"

func explainCommand() *cli.Command { return &cli.Command{Name: "explain", Hidden: true} }
