package main

import (
	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/pipeline"
)

func pollFlags(*pipeline.Config) []cli.Flag { return nil }
