"""The first public home of `run_trial`."""

from go2_deploy.api.commands import run_trial

__all__ = ["run_trial"]
