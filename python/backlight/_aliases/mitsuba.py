"""Carries `backlight.compat.install()` into a spawned worker."""

from backlight import compat

compat.install()
compat._import_as(__name__)
