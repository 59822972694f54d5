"""The public Python API. Users reach it through the names of `go2_deploy` itself."""
