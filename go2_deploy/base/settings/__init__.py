"""The `--config` file. `config/defaults.yaml` is written from these sections."""

from go2_deploy.base.settings.whole import Settings, load_settings

__all__ = ["Settings", "load_settings"]
