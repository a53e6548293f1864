"""One read-only view of folders and zip files.

Nothing is ever extracted under a name that a student chose, and no link is followed, so a hostile
archive has nowhere to write and nothing to point at.
"""

import io
import os
import re
import stat
import tempfile
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Literal, TypeAlias

from grading.documents.text import file_name
from grading.system.faults import explained, scratch_folder

MEBIBYTE = 1 << 20
LARGEST_ZIP_INDEX = 32 * MEBIBYTE
_NAMES_ARE_UTF8 = 0x800
_ENCRYPTED = 0x1
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}

# "link" also stands for pipes and devices; "outside" is a path that leads out of its archive.
Kind: TypeAlias = Literal["folder", "file", "link", "outside"]


class UnreadableError(Exception):
    """A folder, file or archive that cannot be read. The message completes "NAME ..."."""


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnreadableError(f"cannot be read ({error.strerror or error})") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise UnreadableError("is damaged, or is not a zip file") from error


class Entry(ABC):
    """A folder or a file, on disk or in a zip."""

    name: str
    kind: Kind
    size: int

    @property
    def is_zip(self) -> bool:
        """Whether this is a file that `opened` can look into."""
        return self.kind == "file" and self.name.lower().endswith(".zip")

    def children(self) -> list["Entry"]:
        """What a folder holds, by name, without hidden files and an archiver's clutter."""
        with _reading():
            entries = sorted(self._list(), key=lambda entry: entry.name)
        return [
            entry
            for entry in entries
            if entry.kind == "outside"
            or not (entry.name.startswith(".") or entry.name.lower() in _CLUTTER)
        ]

    def read(self) -> bytes:
        """A file's content. The caller has checked `size`, and no more than that is read."""
        with _reading(), self._open() as stream:
            return stream.read(self.size)

    @contextmanager
    def opened(self) -> Iterator["Entry"]:
        """This folder, or the inside of this zip file as a folder."""
        if self.kind == "folder":
            yield self
            return
        with self._on_disk() as descriptor, _CautiousFile(descriptor, closefd=False) as file:
            with _reading():
                root = _ZipEntry.root_of(zipfile.ZipFile(file), self.name)
            yield root

    @abstractmethod
    def _list(self) -> list["Entry"]: ...

    @abstractmethod
    def _open(self) -> IO[bytes]: ...

    @contextmanager
    def _on_disk(self) -> Iterator[int]:
        """A descriptor to seek in. Seeking inside another zip would unpack it again each time."""
        with ExitStack() as stack:
            try:
                copy = stack.enter_context(tempfile.TemporaryFile(dir=scratch_folder()))
                with open(copy.fileno(), "wb", closefd=False) as writer:
                    writer.writelines(self._blocks())
            except OSError as error:
                raise explained(error, scratch_folder()) from error
            yield copy.fileno()

    def _blocks(self) -> Iterator[bytes]:
        with _reading(), self._open() as stream:
            yield from iter(lambda: stream.read(MEBIBYTE), b"")


class _CautiousFile(io.FileIO):
    """zipfile reads an archive's whole index at once, however long the archive says it is."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > LARGEST_ZIP_INDEX:
            raise UnreadableError("lists too many files")
        return super().read(size)


class DiskEntry(Entry):
    """Links are followed for `trusted_levels` levels: those that the instructor arranged."""

    def __init__(self, path: Path, trusted_levels: int, leave_out: Path | None = None) -> None:
        self._path = path
        self._trusted_levels = trusted_levels
        self._leave_out = leave_out
        self.name = file_name(os.fsencode(path.name))
        status = path.stat() if trusted_levels > 0 and path.exists() else path.lstat()
        self.size = status.st_size
        kinds: dict[int, Kind] = {stat.S_IFDIR: "folder", stat.S_IFREG: "file"}
        self.kind = kinds.get(stat.S_IFMT(status.st_mode), "link")

    def _list(self) -> list[Entry]:
        return [
            DiskEntry(path, self._trusted_levels - 1, self._leave_out)
            for path in self._path.iterdir()
            if path != self._leave_out
        ]

    def _open(self) -> IO[bytes]:
        return self._path.open("rb")

    @contextmanager
    def _on_disk(self) -> Iterator[int]:
        with _reading():
            file = self._open()
        with file:
            yield file.fileno()


_Member: TypeAlias = tuple[list[str], zipfile.ZipInfo]


class _ZipEntry(Entry):
    """`members` are those below a folder, each with what remains of its path."""

    def __init__(
        self, archive: zipfile.ZipFile, name: str, kind: Kind, members: list[_Member]
    ) -> None:
        self._archive = archive
        self._members = members
        self.name = name
        self.kind = kind
        self.size = members[0][1].file_size if kind == "file" else 0

    @classmethod
    def root_of(cls, archive: zipfile.ZipFile, name: str) -> Entry:
        """The folder that holds all of an archive."""
        members = []
        for info in archive.infolist():
            # Macs and Canvas write UTF-8 without saying so, which zipfile takes for code page 437.
            raw = info.filename.encode("utf-8" if info.flag_bits & _NAMES_ARE_UTF8 else "cp437")
            # Windows PowerShell separates folders with backslashes.
            raw = raw.replace(b"\\", b"/")
            parts = [file_name(part) for part in raw.split(b"/") if part not in (b"", b".")]
            if ".." in parts or re.match(rb"/.|[A-Za-z]:/", raw):
                parts = ["/" * raw.startswith(b"/") + "/".join(parts)]
            elif raw.endswith(b"/"):
                parts.append("")  # So that an empty folder is still a folder.
            members.append((parts, info))
        return cls(archive, name, "folder", members)

    def _list(self) -> list[Entry]:
        folders: dict[str, list[_Member]] = {}
        entries: list[Entry] = []
        for parts, info in self._members:
            if len(parts) > 1:
                folders.setdefault(parts[0], []).append((parts[1:], info))
            elif parts and parts[0]:
                is_link = stat.S_ISLNK(info.external_attr >> 16)
                kind: Kind = "outside" if "/" in parts[0] else "link" if is_link else "file"
                entries.append(_ZipEntry(self._archive, parts[0], kind, [([], info)]))
        return entries + [
            _ZipEntry(self._archive, name, "folder", members) for name, members in folders.items()
        ]

    def _open(self) -> IO[bytes]:
        info = self._members[0][1]
        if info.flag_bits & _ENCRYPTED:
            raise UnreadableError("needs a password")
        # zipfile can limit how much it unpacks at a time for these two methods only.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableError("is compressed with a method other than Deflate")
        return self._archive.open(info)
