"""The secret from which a term's variants and aliases are drawn. It never leaves the instructor."""

import os
import secrets
import sys

from grading.system import paths
from grading.system.errors import CourseError
from grading.term.settings import Term

_SHORTEST = 16


def read_secret(term: Term, *, may_create: bool = False) -> bytes:
    """Only the first handout may make one: with a new secret, every student's versions change."""
    if term.secret is None:
        raise CourseError(f"{paths.shown(term.path)} needs a line such as: secret = secret.txt")
    shown = paths.shown(term.secret)
    if not term.secret.exists():
        if not may_create:
            raise CourseError(
                f"there is no {shown}. If students have their versions already, restore it from "
                "your backup. If not, ./course export student DIR --term FILE makes it"
            )
        with open(term.secret, "x", encoding="utf-8", opener=_for_its_owner) as file:
            print(secrets.token_hex(32), file=file)
        print(f"Made {shown}. Back it up, and never hand it out.", file=sys.stderr)
    secret = term.secret.read_text("utf-8-sig", errors="replace").strip()
    if len(secret) < _SHORTEST:
        raise CourseError(
            f"{shown} must hold at least {_SHORTEST} characters, or it can be guessed"
        )
    return secret.encode()


def _for_its_owner(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
