version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - unparam
  settings:
    errcheck:
      # These return a diagnostic that they have already recorded, so that notes can be added to it.
      exclude-functions:
        - (*github.com/rs4gc/rs4gc/internal/support/diag.Diagnostic).Notef
        - (*github.com/rs4gc/rs4gc/internal/analysis/contract.Inspection).report
        - (*github.com/rs4gc/rs4gc/internal/analysis/contract.judge).report
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
