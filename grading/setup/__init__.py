"""Installs what the course needs, and keeps the build folder configured and up to date."""

from grading.setup.build import ensure_built, ensure_optional

__all__ = ["ensure_built", "ensure_optional"]
