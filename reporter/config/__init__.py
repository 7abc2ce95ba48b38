"""YAML or a dict -> Config."""
