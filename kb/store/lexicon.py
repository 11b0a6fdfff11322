"""The words that a file knows: its recipe, its events and their inflections."""

import dataclasses
import sqlite3

import polars as pl

from kb.errors import KbError
from kb.extract.preset import Preset, preset_from_json
from kb.extract.recipe import EXTRACTOR_VERSION, Recipe
from kb.extract.vocabulary import bundled_forms
from kb.store.loading import frame, insert, json_array
from kb.store.opening import About

EVENTS = {"id": pl.UInt32, "text": pl.String, "kind": pl.String}


def write_recipe(db: sqlite3.Connection, recipe: Recipe, **about: object) -> None:
    """Start a new file. `about` overrides fields of About."""
    row = dataclasses.asdict(About(recipe.preset.to_json(), recipe.analyzer, EXTRACTOR_VERSION))
    db.execute(f"INSERT INTO about VALUES ({', '.join(f':{name}' for name in row)})", row | about)
    db.executemany("INSERT INTO mwp_lexicon VALUES (?, ?)", sorted(recipe.predicates.items()))


def read_recipe(db: sqlite3.Connection) -> Recipe:
    about = About.of(db)
    predicates = dict(db.execute("SELECT phrase, source FROM mwp_lexicon"))
    return Recipe(preset_from_json(about.preset), predicates, about.analyzer)


def require_whole_counts(about: About, name: object, action: str) -> None:
    """Counts can be summed only if none were left out, and this extractor made them."""
    if about.min_count > 1 or about.terms_removed:
        left_out = (
            f"pairs seen fewer than {about.min_count} times"
            if about.min_count > 1
            else "its own terms"
        )
        raise KbError(
            f"{name} is pruned: it leaves out {left_out}, so {action} would give wrong counts. "
            "Use the full file that it was made from, or build a new one."
        )
    if about.extractor_version != EXTRACTOR_VERSION:
        maker = f"extractor version {about.extractor_version}, not {EXTRACTOR_VERSION}"
        raise KbError(
            f"{name} was made by {maker if about.extractor_version else 'importing counts'}, so "
            f"{action} would mix counts that are not comparable. Build a new file from the sources."
        )


def event_kind(preset: Preset) -> pl.Expr:
    plain = pl.col("text").str.strip_prefix("not ")
    return (
        pl.when(plain.str.contains(" ", literal=True))
        .then(pl.lit("multiword"))
        .when(plain.is_in(list(preset.all_stop_words())))
        .then(pl.lit("particle"))
        .otherwise(pl.lit("word"))
    )


def add_events(db: sqlite3.Connection, texts: pl.Series, preset: Preset) -> pl.DataFrame:
    """The EVENTS row of each distinct text, made where there is none."""
    (last,) = db.execute("SELECT coalesce(max(id), 0) FROM events").fetchone()
    known = pl.DataFrame(schema=EVENTS)
    if last:
        sql = "SELECT id, text, kind FROM events WHERE text IN (SELECT value FROM json_each(?))"
        parts = texts.to_frame().iter_slices(500_000)
        known = pl.concat(
            [known, *(frame(db, sql, EVENTS, [json_array(p.to_series())]) for p in parts)]
        )
    new = texts.to_frame("text").join(known, on="text", how="anti").sort("text")
    new = new.with_row_index("id", last + 1).with_columns(kind=event_kind(preset))
    insert(db, "events", new)
    add_word_forms(db, new["text"], preset)
    return pl.concat([known, new.cast(pl.Schema(EVENTS))])


def add_word_forms(db: sqlite3.Connection, events: pl.Series, preset: Preset) -> None:
    """Every bundled inflection of these events' words, and the aliases that name them."""
    forms, words = bundled_forms(), events.str.split(" ").explode().implode()
    used = forms["form"].is_in(words)
    found = []
    for column in ("lemma", "verb"):
        inflected = forms.filter(used.gather(forms[column]))
        found.append(inflected.select("form", lemma=forms["form"].gather(inflected[column])))
    aliases = pl.DataFrame(list(preset.aliases.items()), found[0].schema, orient="row")
    rows = pl.concat([*found, aliases.filter(pl.col("lemma").is_in(events.implode()))])
    rows = rows.filter(pl.col("form") != pl.col("lemma")).unique().sort(pl.all())
    insert(db, "word_forms", rows, "ON CONFLICT DO NOTHING")


def refresh_word_forms(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM word_forms")
    events = frame(db, "SELECT text FROM events", {"text": pl.String})["text"]
    add_word_forms(db, events, preset_from_json(About.of(db).preset))
