"""A build, step by step."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache, partial
from pathlib import Path

from kb import sources
from kb.builder.build_options import BuildOptions
from kb.builder.inputs import Texts
from kb.builder.loader import Loader
from kb.builder.recipe_choice import recipe_for
from kb.builder.shards import Bundle, Feed, SourceReport, bundles, write_shard
from kb.builder.sharing import SourceRow, stored_sources
from kb.builder.summary import Summary
from kb.builder.work_folder import WorkFolder
from kb.builder.workers import Workers, cluster_workers, cores, local_workers
from kb.errors import KbError
from kb.extract.extractor import Extractor
from kb.extract.recipe import Recipe
from kb.sources import Part, ReadOptions, Source
from kb.store.draft import Draft, drafting
from kb.store.opening import connect
from kb.store.stored_recipe import write_recipe

# A cluster's task reads about this many stored bytes.
PART_BYTES = 64 << 20
# A source's number in the build, its identity, and a part of it.
Piece = tuple[int, tuple[str, str], Part]
# Called with the step's name, and with bytes done and in all where the step has such a measure.
Progress = Callable[[str, int, int], None]


def build(
    paths: Sequence[str] | Texts,
    db: Path,
    settings: BuildOptions,
    progress: Progress = lambda *_: None,
) -> Summary:
    """Make the file from these files, folders, globs and URLs, or add them to it."""
    with drafting(db) as draft:
        recipe = recipe_for(settings, None if draft.is_new else draft.path)
        spool = draft.folder / "spool"
        shutil.rmtree(spool, ignore_errors=True)
        spool.mkdir()
        if isinstance(paths, Texts):
            paths = [paths.spool(spool)]
        found = sources.find_sources(paths, settings.reading(recipe.preset), spool)
        if settings.scheduler and any(Path(s.location).parent == spool for s in found.sources):
            raise KbError(
                "Dask workers cannot read a pipe or a download. Save it to shared storage."
            )
        summary = Summary(unsupported=found.unsupported)
        _Build(draft, recipe, settings, summary, progress).run(found.sources)
        return summary


class _Build:
    def __init__(
        self,
        draft: Draft,
        recipe: Recipe,
        settings: BuildOptions,
        summary: Summary,
        progress: Progress,
    ) -> None:
        self.draft, self.recipe, self.settings = draft, recipe, settings
        self.reading = settings.reading(recipe.preset)
        self.summary, self.progress = summary, progress
        self.readings: dict[int, SourceReport] = {}
        # Shards from another recipe or another file are never taken for this build's.
        owner = f"{recipe.to_json()} {draft.path}"
        name = f"kb-shards-{hashlib.sha256(owner.encode()).hexdigest()[:16]}"
        self.work = WorkFolder(f"{(settings.storage or str(draft.folder)).rstrip('/')}/{name}")

    def run(self, found: list[Source]) -> None:
        scheduler = self.settings.scheduler
        self.work = self.work.created()
        try:
            with (
                cluster_workers(scheduler)
                if scheduler
                else local_workers(self.settings.jobs) as workers
            ):
                if not workers.remote:  # its tables load while the sources are hashed
                    processes = self.settings.jobs or cores()
                    self.extractor = workers.executor.submit(Extractor, self.recipe, processes)
                rows = self._new_sources(found, workers)
                if rows:
                    extract = self._extract_remotely if workers.remote else self._extract_locally
                    shards = extract({number: found[number] for number in rows}, rows, workers)
                    self._load(shards, self._readable(rows), workers)
        except KbError:
            self.work.remove()
            raise
        self.work.remove()
        with closing(connect(self.draft.path)) as db:
            self.summary.measure(db)

    def _new_sources(self, found: list[Source], workers: Workers) -> dict[int, SourceRow]:
        """The sources that the file lacks, by their place among those found."""
        known: dict[tuple[str, str], str] = {}
        if not self.draft.is_new:
            with closing(connect(self.draft.path)) as db:
                known = {source.identity: source.name for source in stored_sources(db)}
        options, rows = self.settings.source_options(self.reading), {}
        self.progress("Checking", 0, 0)
        chunks = [found[start : start + 64] for start in range(0, len(found), 64)]
        digests = [digest for chunk in workers.map(_digests, chunks) for digest in chunk]
        for number, (source, digest) in enumerate(zip(found, digests, strict=True)):
            row = SourceRow(0, source.name, digest, options)
            if twin := known.get(row.identity):
                alias = "" if twin == row.name else f", as {twin}"
                self.summary.notes.append(f"Skipped {row.name}: it is already there{alias}.")
            else:
                known[row.identity], rows[number] = row.name, row
        return rows

    def _extract_locally(
        self, found: dict[int, Source], rows: dict[int, SourceRow], workers: Workers
    ) -> list[str]:
        """This thread reads, so that all cores share even one compressed file."""
        parts = [(number, rows[number].identity, Part(source)) for number, source in found.items()]
        total, done, shards = sum(source.size for source in found.values()), 0, []

        def write(bundle: Bundle) -> tuple[str, int]:
            return write_shard(bundle, self.extractor.result(), self.work), bundle.size

        self.progress("Reading", 0, total)
        for shard, size in workers.map(write, bundles(_feeds(parts, self.reading), self.readings)):
            shards.append(shard)
            done += size
            self.progress("Reading", done, total)
        return shards

    def _extract_remotely(
        self, found: dict[int, Source], rows: dict[int, SourceRow], workers: Workers
    ) -> list[str]:
        """Each task reads its own parts: a stretch of a large file, or many small files."""
        options, sizes = self.reading, [0]
        tasks: list[list[Piece]] = [[]]
        total = sum(source.size for source in found.values())
        task_size = min(PART_BYTES, total // (4 * workers.count) + 1)
        large = {n: source for n, source in found.items() if source.size > PART_BYTES}
        splits = workers.map(_split, large.values(), options=options, size=PART_BYTES)
        for number, source in found.items():
            for part in next(splits) if number in large else [Part(source)]:
                if sizes[-1] >= task_size:
                    tasks.append([])
                    sizes.append(0)
                tasks[-1].append((number, rows[number].identity, part))
                sizes[-1] += (part.stop or source.size) - part.start
        shared = {"recipe": self.recipe.to_json(), "options": options, "work": self.work}
        shards, done = [], 0
        for (written, readings), size in zip(
            workers.map(_read_parts, tasks, **shared), sizes, strict=True
        ):
            shards += written
            for number, reading in readings.items():
                self.readings.setdefault(number, SourceReport()).add(reading)
            done += size
            self.progress("Reading", done, total)
        return shards

    def _readable(self, rows: dict[int, SourceRow]) -> dict[int, SourceRow]:
        """The sources that were read to the end and hold text."""
        readable = {}
        for number, row in rows.items():
            reading = self.readings[number]
            row.has_ids = reading.has_ids
            row.documents = reading.documents
            row.all_digests = json.dumps(reading.digests) if reading.digests else None
            if self.summary.accept(reading, row.name):
                readable[number] = row
        if not readable:
            raise self.summary.nothing_read()
        return readable

    def _load(self, shards: list[str], rows: dict[int, SourceRow], workers: Workers) -> None:
        settings, summary = self.settings, self.summary
        self.progress("Writing", 0, 0)
        if self.draft.is_new:
            evidence = "none" if settings.evidence is False else "complete"
            write_recipe(
                self.draft.db, self.recipe, evidence=evidence, min_count=settings.min_count
            )
        loader = Loader(self.draft, self.work, workers, self.recipe.preset)
        verdict = loader.add(
            shards, rows, settings.on_overlap, settings.dedupe, settings.max_evidence
        )
        added = [row for row in rows.values() if row.id not in verdict.dropped]
        remarks = summary.notes[:5]
        summary.count(added, verdict.notes)
        if added and not summary.statements:
            wider = ", or try --preset broad" * (
                self.draft.is_new and self.recipe.preset.name != "broad"
            )
            raise KbError(
                "\n".join(summary.failures + remarks + [""])
                + f"Found no statement of cause and effect in {summary.documents:,} documents: no "
                f'cue such as "because" or "led to" with events on both sides. Check that the text '
                f"is English prose{wider}. Nothing was written."
            )
        if added:
            self.draft.publish()


def _digests(chunk: list[Source]) -> list[str]:
    return list(map(sources.digest, chunk))


def _split(source: Source, options: ReadOptions, size: int) -> list[Part]:
    try:
        return sources.split(source, options, size)
    except KbError:
        return [Part(source)]  # reading it reports the same fault, as that source's failure


def _feeds(parts: Iterable[Piece], options: ReadOptions) -> Iterator[Feed]:
    for number, identity, part in parts:
        yield (
            number,
            json.dumps([identity, part.start, part.stop]),
            partial(sources.read, part, options),
        )


@lru_cache(maxsize=1)
def _extractor(recipe: str) -> Extractor:
    return Extractor(Recipe.from_json(recipe))


def _read_parts(
    parts: list[Piece], recipe: str, options: ReadOptions, work: WorkFolder
) -> tuple[list[str], dict[int, SourceReport]]:
    readings: dict[int, SourceReport] = {}
    found = bundles(_feeds(parts, options), readings)
    return [write_shard(bundle, _extractor(recipe), work) for bundle in found], readings
