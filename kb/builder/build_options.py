"""A build's options, each declared once for the commands and for Python. Nothing heavy loads."""

import dataclasses
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, get_args

from kb.errors import KbError

if TYPE_CHECKING:
    from kb.extract.cues.preset import Preset
    from kb.sources import ReadOptions

PathLike = str | os.PathLike[str]
# By name, or by number from 1.
Columns = str | int | Sequence[str | int] | None
Analyzer = Literal["fast", "spacy"]
# "refuse" counts each document once, and refuses a change that it cannot count rightly.
OnOverlap = Literal["refuse", "replace", "keep-both"]


@dataclass(frozen=True)
class Flag:
    """How an option is given on the command line."""

    name: str
    help: str
    metavar: str | None = None
    # The type of the value that follows the flag.
    takes: Any = str
    # If this is not None, no value follows, and the flag gives the option this one.
    sets: object = None


def _option(default: Any, *flags: Flag) -> Any:
    return dataclasses.field(default=default, metadata={"flags": flags})


@dataclass(frozen=True, kw_only=True)
class ExtractOptions:
    """What decides a source's statements. None is the file's stored choice, or else the default."""

    preset: PathLike | None = _option(
        None,
        Flag("--preset", "standard (the default), broad, paper, or a TOML file.", "NAME|FILE"),
    )
    lexicon: PathLike | None = _option(
        None,
        Flag("--lexicon", "Multiword predicates to use in place of the bundled list.", "FILE"),
    )
    analyzer: Analyzer | None = _option(
        None,
        Flag("--analyzer", "fast (the default) needs no model; spacy parses.", takes=Analyzer),
    )
    text_columns: Columns = _option(
        None, Flag("--text-column", "A column of text, by name or number.", "C", list[str])
    )
    id_column: str | int | None = _option(
        None, Flag("--id-column", "The column that names a row.", "C")
    )
    keep_columns: Columns = _option(
        None, Flag("--keep-column", "A column to keep with the evidence.", "C", list[str])
    )
    format: str | None = _option(
        None, Flag("--format", "Read as this format, whatever the file's name.", "NAME")
    )
    encoding: str | None = _option(None, Flag("--encoding", "Read in this encoding.", "NAME"))
    paragraphs: bool = _option(
        False, Flag("--paragraphs", "Make each paragraph of prose a document.", sets=True)
    )
    dedupe: bool = _option(
        False, Flag("--dedupe", "Count a statement repeated within a source once.", sets=True)
    )
    jobs: int | None = _option(None, Flag("--jobs", "Cores to use.  [default: all]", takes=int))

    def reading(self, preset: "Preset") -> "ReadOptions":
        from kb.extract.cues.linking import link_pattern
        from kb.sources import ReadOptions

        return ReadOptions(
            text_columns=_names(self.text_columns),
            id_column=None if self.id_column is None else str(self.id_column),
            keep_columns=_names(self.keep_columns),
            format=self.format,
            encoding=self.encoding,
            paragraphs=self.paragraphs,
            link=link_pattern(preset),
        )

    def source_options(self, reading: "ReadOptions") -> str:
        """How a source is read, as the table `sources` stores it."""
        options = dataclasses.asdict(reading) | {"dedupe": self.dedupe, "link": None}
        return json.dumps({key: value for key, value in options.items() if value}).lower()


@dataclass(frozen=True, kw_only=True)
class MergeOptions:
    on_overlap: OnOverlap = _option(
        "refuse",
        Flag("--replace", "Take out the earlier editions of each source.", sets="replace"),
        Flag("--keep-both", "Count documents again that are already there.", sets="keep-both"),
    )


@dataclass(frozen=True, kw_only=True)
class BuildOptions(MergeOptions, ExtractOptions):
    evidence: bool | None = _option(None, Flag("--no-evidence", "Store no sentences.", sets=False))
    max_evidence: int | None = _option(
        None, Flag("--max-evidence", "Store at most this many statements.", takes=int)
    )
    min_count: int = _option(1, Flag("--min-count", "Leave out pairs seen less often.", takes=int))
    scheduler: str | None = _option(
        None, Flag("--scheduler", "Build on this Dask cluster.", "ADDRESS")
    )
    storage: str | None = _option(
        None, Flag("--storage", "A folder that the cluster shares, for partial counts.", "URL")
    )

    def __post_init__(self) -> None:
        if self.min_count < 1 or (self.max_evidence is not None and self.max_evidence < 1):
            raise KbError("--min-count and --max-evidence must be 1 or more.")
        if self.on_overlap not in get_args(OnOverlap):
            raise KbError(f"on_overlap is one of: {', '.join(get_args(OnOverlap))}.")
        if self.storage and not self.scheduler:
            raise KbError("--storage is for a cluster's partial counts. Give --scheduler too.")


def _names(columns: Columns) -> tuple[str, ...]:
    return tuple(map(str, [columns] if isinstance(columns, str | int) else columns or ()))
