package main

import "github.com/urfave/cli/v3"

func checkCommand() *cli.Command { return &cli.Command{Name: "check", Hidden: true} }
