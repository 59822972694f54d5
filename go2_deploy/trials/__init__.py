"""Keeps the public name `go2_deploy.trials.trial.run_trial`. The code is in `api`."""
