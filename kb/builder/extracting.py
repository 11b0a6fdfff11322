"""Reading sources into shards, on this machine's threads or on a cluster."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from kb import sources
from kb.builder.shards import Bundle, Feed, SourceReport, bundles, write_shard
from kb.builder.source_rows import SourceRow
from kb.builder.work_folder import WorkFolder
from kb.builder.workers import Workers, cores
from kb.errors import KbError
from kb.extract.extractor import Extractor
from kb.extract.recipe import Recipe
from kb.sources import Batch, Part, ReadOptions, Source

# A cluster's task reads about this many stored bytes.
PART_BYTES = 64 << 20
# Called with the step's name, and with bytes done and in all where the step has such a measure.
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Job:
    """A source to read, with its number in the build."""

    number: int
    source: Source
    row: SourceRow
    # The next edition of a crawl is remembered in full: a document may have lost its statements.
    is_next_edition: bool


Piece = tuple[Job, Part]


class Extraction:
    def __init__(
        self,
        recipe: Recipe,
        options: ReadOptions,
        work: WorkFolder,
        workers: Workers,
        processes: int | None,
        progress: Progress,
    ) -> None:
        self.recipe, self.options, self.work = recipe, options, work
        self.workers, self.progress = workers, progress
        self.readings: dict[int, SourceReport] = {}
        if not workers.remote:  # its tables load while the sources are hashed
            self._extractor = workers.executor.submit(Extractor, recipe, processes or cores())

    def run(self, jobs: Iterable[Job]) -> list[str]:
        """The names of the shards. `readings` is full when this returns."""
        listed = list(jobs)
        total, done, shards = sum(job.source.size for job in listed), 0, []
        self.progress("Reading", 0, total)
        run = self._remotely if self.workers.remote else self._locally
        for written, size in run(listed):
            shards += written
            done += size
            self.progress("Reading", done, total)
        return shards

    def _locally(self, jobs: list[Job]) -> Iterator[tuple[list[str], int]]:
        """This thread reads, so that all cores share even one compressed file."""

        def write(bundle: Bundle) -> tuple[list[str], int]:
            return [write_shard(bundle, self._extractor.result(), self.work)], bundle.size

        feeds = _feeds([(job, Part(job.source)) for job in jobs], self.options)
        return self.workers.map(write, bundles(feeds, self.readings))

    def _remotely(self, jobs: list[Job]) -> Iterator[tuple[list[str], int]]:
        """Each task reads its own parts: a stretch of a large file, or many small files."""
        tasks: list[list[Piece]] = [[]]
        sizes, total = [0], sum(job.source.size for job in jobs)
        task_size = min(PART_BYTES, total // (4 * self.workers.count) + 1)
        large = [job.source for job in jobs if job.source.size > PART_BYTES]
        splits = self.workers.map(_split, large, options=self.options, size=PART_BYTES)
        for job in jobs:
            for part in next(splits) if job.source.size > PART_BYTES else [Part(job.source)]:
                if sizes[-1] >= task_size:
                    tasks.append([])
                    sizes.append(0)
                tasks[-1].append((job, part))
                sizes[-1] += (part.stop or job.source.size) - part.start
        shared = {"recipe": self.recipe.to_json(), "options": self.options, "work": self.work}
        results = self.workers.map(_read_parts, tasks, **shared)
        for (written, readings), size in zip(results, sizes, strict=True):
            for number, reading in readings.items():
                self.readings.setdefault(number, SourceReport()).add(reading)
            yield written, size


def _split(source: Source, options: ReadOptions, size: int) -> list[Part]:
    try:
        return sources.split(source, options, size)
    except KbError:
        return [Part(source)]  # reading it reports the same fault, as that source's failure


def _feeds(parts: Iterable[Piece], options: ReadOptions) -> Iterator[Feed]:
    for job, part in parts:
        content = [job.row.digest, job.row.options, job.is_next_edition, part.start, part.stop]
        yield job.number, json.dumps(content), partial(_batches, job, part, options)


def _batches(job: Job, part: Part, options: ReadOptions) -> Iterator[Batch]:
    for batch in sources.read(part, options):
        if job.is_next_edition:
            batch.layout = replace(batch.layout, is_crawl=False)
        yield batch


@lru_cache(maxsize=1)
def _extractor(recipe: str) -> Extractor:
    return Extractor(Recipe.from_json(recipe))


def _read_parts(
    parts: list[Piece], recipe: str, options: ReadOptions, work: WorkFolder
) -> tuple[list[str], dict[int, SourceReport]]:
    readings: dict[int, SourceReport] = {}
    found = bundles(_feeds(parts, options), readings)
    return [write_shard(bundle, _extractor(recipe), work) for bundle in found], readings
