"""What the causal centre experiment takes from WordNet: its cause relation and parts of speech."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import polars as pl

from kb.vectors.pairs import PARTS_OF_SPEECH, WORDNET_CAUSES


def write_causes() -> None:
    from nltk.corpus import wordnet

    _write(WORDNET_CAUSES, ["cause", "effect", "cause_synset", "effect_synset"], _links(wordnet))
    _write(PARTS_OF_SPEECH, ["word", "part"], _commonest_parts(wordnet))


def _links(wordnet: Any) -> list[tuple[str, ...]]:
    """Synsets are named by their first lemmas, which gives the pairs of Makrai's Table 1."""
    return [
        (cause.lemma_names()[0], effect.lemma_names()[0], cause.name(), effect.name())
        for cause in wordnet.all_synsets(wordnet.VERB)
        for effect in cause.causes()
    ]


def _commonest_parts(wordnet: Any) -> list[tuple[str, ...]]:
    """Each sense counts once, and once more for each use in WordNet's tagged corpus."""
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for synset in wordnet.all_synsets():
        part = wordnet.ADJ if synset.pos() == wordnet.ADJ_SAT else synset.pos()
        for lemma in synset.lemmas():
            word = lemma.name()
            # No names, and no phrases but verbs: few models have vectors for the others.
            if word.islower() and (word.isalpha() or part == wordnet.VERB):
                uses[word][part] += 1 + lemma.count()
    return [(word, parts.most_common(1)[0][0]) for word, parts in uses.items()]


def _write(path: Path, columns: list[str], rows: list[tuple[str, ...]]) -> None:
    pl.DataFrame(sorted(rows), columns, orient="row").write_csv(path, separator="\t")
