"""The `go2` command. Each subcommand imports what it needs as it runs, so that every process stays small."""
