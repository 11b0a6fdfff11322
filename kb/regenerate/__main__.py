"""python -m kb.regenerate CORPUS…"""

from pathlib import Path

import numpy as np
import polars as pl
import typer

from kb.extract.text.tagger import WEIGHTS
from kb.extract.text.vocabulary import FORMS, Vocabulary
from kb.regenerate.causes import write_causes
from kb.regenerate.event_lemmas import with_event_lemmas
from kb.regenerate.forms import make_forms
from kb.regenerate.lexicons import write_lexicons
from kb.regenerate.parsed_corpora import read_corpora
from kb.regenerate.tagger_weights import train_tagger
from kb.regenerate.word_families import write_families


def write_tables(words: pl.DataFrame) -> None:
    forms = with_event_lemmas(make_forms(words))
    forms.write_parquet(FORMS, compression_level=19)
    weights, agreement = train_tagger(Vocabulary(forms), words)
    np.savez_compressed(WEIGHTS, weights=weights)
    print(f"{len(forms):,} forms from {len(words):,} words; {agreement:.1%} tagged as by spaCy")


def regenerate(corpora: list[str], dictionaries: Path = Path("/usr/share/dictd")) -> None:
    """Make the fast analyzer's tables from WordNet, FreeDict and spaCy's reading of the corpora."""
    write_lexicons(dictionaries)
    write_causes()
    write_tables(read_corpora(corpora))
    write_families()


if __name__ == "__main__":
    typer.run(regenerate)
