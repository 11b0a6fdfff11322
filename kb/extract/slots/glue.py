"""What stands between a cue and the words on its left: ", which in turn may have"."""

import numpy as np

from kb.arrays import Positions, following, previous
from kb.extract.cues.matches import Matches
from kb.extract.text.tags import NOMINALS, VERBS, Tag
from kb.extract.text.tokens import Tokens


class Glue:
    """For each cue, `content` is the last token before its glue; the flags say what is in it."""

    def __init__(self, tokens: Tokens, found: Matches, in_cue: np.ndarray, asides: np.ndarray):
        pointing = _pointing(tokens, in_cue)
        # Glue may run back over the end of a sentence, but not of a paragraph or a question.
        glue = tokens.edge & ~previous(tokens.edge) & ~following(tokens.edge)
        glue |= tokens["terminals"] & ~tokens["question_marks"]
        glue |= tokens.among("auxiliaries", "negators", "fillers", "hedges", "commas", "relatives")
        glue |= tokens["catenatives"] & following(tokens["to"])
        glue |= tokens.tagged(Tag.COORDINATOR) | asides | pointing
        self.contents = Positions(~glue)
        self.content = self._last_content(tokens, found, glue)
        self.start = self.content + 1
        self.sentence_start = tokens.edges.last(found.start) + 1
        self.opens_sentence = self.content < self.sentence_start

        def holds(mask: np.ndarray, start: np.ndarray = self.start) -> np.ndarray:
            return Positions(mask).within(start, found.start)

        own_start = np.maximum(self.start, self.sentence_start)
        self.comma = holds(tokens["commas"])
        self.coordinator = holds(tokens.tagged(Tag.COORDINATOR))
        self.auxiliary = holds(tokens["auxiliaries"], own_start)
        self.that = holds(tokens["relatives"])
        self.relative = holds(tokens["relatives"] & ~tokens.tagged(Tag.SUBORDINATOR))
        self.points_back = holds(pointing)
        self.it = holds(pointing & tokens["it"])
        # Nothing but auxiliaries, adverbs and commas.
        self.bare = ~(self.coordinator | self.relative | self.points_back | self.opens_sentence)

    def _last_content(self, tokens: Tokens, found: Matches, glue: np.ndarray) -> np.ndarray:
        """Any adverb before a verb is glue, except one that ends a clause: "slid away causing"."""
        adverb, last = tokens.tagged(Tag.ADVERB), found.start - 1
        word = Positions(~glue & ~adverb).last(last)
        with_adverbs = np.minimum(Positions(glue | ~adverb).next(word + 1) - 1, last)
        subject = NOMINALS[tokens.tag[word]] & ~found.trait("gerund") | tokens.edge[word]
        before_verb = np.where(subject, word, with_adverbs)
        return np.where(found.trait("connective"), self.contents.last(last), before_verb)


def _pointing(tokens: Tokens, in_cue: np.ndarray) -> np.ndarray:
    """Subjects that only point back: "this", "it", "this condition"."""
    alone = ~following(tokens.tagged(Tag.NOUN, Tag.ADJECTIVE) & ~in_cue & ~tokens["shell_nouns"])
    is_object = previous(VERBS.take(tokens.tag) | tokens.tagged(Tag.PREPOSITION))
    pointing = tokens["anaphors"] & alone & (~is_object | tokens["relatives"])
    return pointing | tokens["shell_nouns"] & previous(pointing)
