"""Word families for the method `families`: "decide", "decision" and "decisive" are one."""

from os.path import commonprefix
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from kb.extract.recipe import bundled_predicates
from kb.resources import bundled_lines
from kb.scoring.families import FAMILIES


def write_families() -> None:
    """Each word with its family, and the parent: the hypernym of the family's commonest sense."""
    from nltk.corpus import wordnet

    names = _family_names(wordnet)
    senses = pl.DataFrame(
        _senses(wordnet), ["word", "uses", "rank", "synset", "hypernym"], orient="row"
    ).with_columns(family=pl.col("word").replace(names), parent=pl.col("hypernym").replace(names))
    commonest = senses.sort(-pl.col("uses"), "rank", pl.col("word").str.len_chars(), "synset")
    parents = commonest.unique("family", keep="first").filter(pl.col("parent") != pl.col("family"))
    phrases = [*bundled_predicates(), *bundled_lines("compounds.txt")]
    words = pl.DataFrame({"word": sorted({*names, *names.values(), *senses["word"]})})
    words = words.filter(~pl.col("word").str.contains(" ") | pl.col("word").is_in(phrases))
    table = words.with_columns(family=pl.col("word").replace(names))
    table = table.join(parents.select("family", "parent"), on="family", how="left")
    table.sort("word").write_parquet(FAMILIES, compression_level=19)


def _spelt(lemma: Any) -> str:
    return lemma.name().lower().replace("_", " ")


def _senses(wordnet: Any) -> list[tuple[str, int, int, str, str]]:
    """The senses that have a hypernym, with their uses in WordNet's tagged corpus."""
    return [
        (
            _spelt(lemma),
            lemma.count(),
            [*wordnet.synsets(lemma.name(), synset.pos()), synset].index(synset),
            synset.name(),
            _spelt(min(synset.hypernyms()).lemmas()[0]),
        )
        for synset in wordnet.all_synsets()
        if synset.hypernyms()
        for lemma in synset.lemmas()
    ]


def _family_names(wordnet: Any) -> dict[str, str]:
    """Join words along WordNet's derivations, and name each family by its shortest word."""
    derivations = {
        (_spelt(lemma), _spelt(other))
        for synset in wordnet.all_synsets()
        for lemma in synset.lemmas()
        for other in lemma.derivationally_related_forms() + lemma.pertainyms()
    }
    links = [link for link in derivations if _share_a_stem(*link)]
    words, ends = np.unique(links, return_inverse=True)
    graph = csr_array((np.ones(len(links)), tuple(ends.T)), shape=(len(words), len(words)))
    table = pl.DataFrame({"word": words, "group": connected_components(graph, directed=False)[1]})
    shortest = pl.col("word").sort_by(pl.col("word").str.len_chars(), "word").first()
    return dict(table.select("word", family=shortest.over("group")).rows())


def _share_a_stem(one: str, other: str) -> bool:
    """Links such as "eye" and "ocular" would chain unrelated words together."""
    if one == other or " " in one + other:
        return False
    return len(commonprefix([one, other])) >= max(3, min(len(one), len(other)) - 2)
