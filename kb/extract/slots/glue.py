"""What stands between a cue and the words on its left: ", which in turn may have"."""

import numpy as np

from kb.arrays import Positions, following, previous
from kb.extract.cues.candidates import Candidates
from kb.extract.text.grammar import Word
from kb.extract.text.tags import NOMINALS, VERBS, Tag
from kb.extract.text.tokens import Tokens

_GLUE = (
    Word.AUXILIARY,
    Word.NEGATOR,
    Word.FILLER,
    Word.HEDGE,
    Word.COMMA,
    Word.RELATIVE,
    Word.HELPING,
)


class Glue:
    """Every array has an entry for each cue. The flags say what its glue holds."""

    def __init__(self, tokens: Tokens, cues: Candidates, in_cue: np.ndarray, asides: np.ndarray):
        pointing = _pointing(tokens, in_cue)
        glue = tokens.are(*_GLUE, Tag.COORDINATOR) | asides | pointing
        # "Is known to cause".
        glue |= tokens.are(Word.CATENATIVE) & following(tokens.are(Word.TO))
        # Glue may run back over the end of a sentence, but not of a paragraph or a question.
        glue |= tokens.edge & ~previous(tokens.edge) & ~following(tokens.edge)
        glue |= tokens.are(Word.TERMINAL) & ~tokens.are(Word.QUESTION_MARK)
        self.contents = Positions(~glue)
        # The last token before the glue.
        self.content = self._last_content(tokens, cues, glue)
        self.start = self.content + 1
        self.sentence_start = tokens.sentence_start(cues.start)
        self.opens_sentence = self.content < self.sentence_start

        def holds(places: Positions) -> np.ndarray:
            return places.within(self.start, cues.start)

        self.comma = holds(tokens.find(Word.COMMA))
        self.coordinator = holds(tokens.find(Tag.COORDINATOR))
        own_start = np.maximum(self.start, self.sentence_start)
        self.auxiliary = tokens.find(Word.AUXILIARY).within(own_start, cues.start)
        # "Which", "who" or "that"; for `relative`, not the "that" of "said that".
        self.that = holds(tokens.find(Word.RELATIVE))
        self.relative = holds(Positions(tokens.are(Word.RELATIVE) & ~tokens.are(Tag.SUBORDINATOR)))
        self.points_back = holds(Positions(pointing))
        self.it = holds(Positions(pointing & tokens.are(Word.IT)))
        # Nothing but auxiliaries, adverbs and commas.
        self.bare = ~(self.coordinator | self.relative | self.points_back | self.opens_sentence)

    def _last_content(self, tokens: Tokens, cues: Candidates, glue: np.ndarray) -> np.ndarray:
        adverb, last = tokens.are(Tag.ADVERB), cues.start - 1
        word = Positions(~glue & ~adverb).last(last)
        # "The frost quickly caused": between a subject and its verb, any adverb is glue.
        is_subject = (tokens.is_a(word, *NOMINALS) & ~cues.traits.gerund) | tokens.edge[word]
        # "It slid away causing": this adverb ends a clause.
        its_adverbs_end = np.minimum(Positions(glue | ~adverb).next(word + 1) - 1, last)
        before_verb = np.where(is_subject, word, its_adverbs_end)
        return np.where(cues.traits.connective, self.contents.last(last), before_verb)


def _pointing(tokens: Tokens, in_cue: np.ndarray) -> np.ndarray:
    """Subjects that only point back: "this", "it", "this condition"."""
    shell = tokens.are(Word.SHELL_NOUN)
    names_something = following(tokens.are(Tag.NOUN, Tag.ADJECTIVE) & ~in_cue & ~shell)
    # "Dropped it", but not "said that".
    is_object = previous(tokens.are(*VERBS, Tag.PREPOSITION)) & ~tokens.are(Word.RELATIVE)
    pointing = tokens.are(Word.POINTER) & ~names_something & ~is_object
    return pointing | (shell & previous(pointing))
