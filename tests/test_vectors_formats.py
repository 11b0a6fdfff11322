import gzip
import os
import pickle
import tarfile
import tracemalloc

import numpy as np
import pytest

from kb.errors import KbError
from kb.vectors.load import load_space
from kb.vectors.space import SAMPLE_SIZE, gather

WORDS = ["kill", "die", "café", "grow_up", "1990"]
MATRIX = (np.arange(15, dtype="<f4").reshape(5, 3) - 4) / 4
NUMBERS = "".join(" ".join(map(str, row)) + "\n" for row in MATRIX)
GLOVE = "".join(f"{w} {row}\n" for w, row in zip(WORDS, NUMBERS.splitlines(), strict=True))


def binary(end=b"\n"):
    rows = zip(WORDS, MATRIX, strict=True)
    return b"5 3\n" + b"".join(word.encode() + b" " + row.tobytes() + end for word, row in rows)


def python_2_pickle():
    """As Polyglot wrote them: type codes and the matrix's data are byte strings."""
    words = b"".join(b"V%s\n" % word.encode("raw_unicode_escape") for word in WORDS)
    return (
        b"((%stcnumpy.core.multiarray\n_reconstruct\n(cnumpy\nndarray\n(I0\ntS'b'\ntR"
        b"(I1\n(I5\nI3\ntcnumpy\ndtype\n(S'f4'\nI0\nI1\ntR(I3\nS'<'\nNNNI-1\nI-1\nI0\ntb"
        b"I00\nS%s\ntbt."
    ) % (words, repr(MATRIX.tobytes())[1:].encode())


FILES = {
    "glove": GLOVE.encode(),
    "glove gzipped": gzip.compress(GLOVE.encode()),
    "glove with tabs": GLOVE.replace(" ", "\t").encode(),
    "word2vec text": ("5 3\n" + GLOVE.replace("\n", " \n")).encode(),
    "saved on Windows": ("5 3\n" + GLOVE + "\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "word2vec binary": binary(),
    "binary without newlines, gzipped": gzip.compress(binary(b"")),
    "python 2 pickle": python_2_pickle(),
    "pickle by columns": pickle.dumps((WORDS, np.asfortranarray(MATRIX, ">f8")), 4),
    **{f"counts {n}": pickle.dumps(((WORDS, [9] * 5), MATRIX), n) for n in range(3)},
    **{f"pickle {n}": pickle.dumps((tuple(WORDS), MATRIX), n) for n in range(6)},
}


def load(tmp_path, content):
    (tmp_path / "model").write_bytes(content)
    return load_space(tmp_path / "model", WORDS)


def assert_whole(space):
    assert np.array_equal(space.matrix[[space.rows[word] for word in WORDS]], MATRIX)


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_vectors(tmp_path, name):
    assert_whole(load(tmp_path, FILES[name]))


def test_a_no_break_space_stays_inside_its_word(tmp_path):
    assert_whole(load(tmp_path, f"kill\xa0 9 9 9\n10\xa0000 9 9 9\n{GLOVE}".encode()))


def test_polyglots_archive(tmp_path):
    (tmp_path / "words.pkl").write_bytes(python_2_pickle())
    with tarfile.open(tmp_path / "embeddings_pkl.tar.bz2", "w:bz2") as archive:
        archive.add(tmp_path / "words.pkl", "words.pkl")
    assert_whole(load_space(tmp_path / "embeddings_pkl.tar.bz2", WORDS))


def test_word_list_and_matrix(tmp_path):
    words, matrix = tmp_path / "hash/words.lst", tmp_path / "embeddings/embeddings.txt"
    for path, text in ((words, "\n".join(WORDS)), (matrix, NUMBERS)):
        path.parent.mkdir()
        path.write_text(text, encoding="utf-8")
    assert_whole(load_space(f"{words},{matrix}", WORDS))
    assert_whole(load_space(tmp_path, WORDS))
    words.write_text("kill\ndie\n")
    with pytest.raises(KbError, match="embeddings.txt, line 3: .*words.lst has ended"):
        load_space(tmp_path, WORDS)


def test_spacy_model_with_shared_rows(tmp_path):
    from spacy.vocab import Vocab

    vocabulary = Vocab()
    vocabulary.to_disk(tmp_path / "vocab")
    with pytest.raises(KbError, match="no table of word vectors"):
        load_space(tmp_path, WORDS)
    for word, row in zip(WORDS, MATRIX, strict=True):
        vocabulary.set_vector(word, row)
    vocabulary.vectors.add(vocabulary.strings.add("slay"), row=vocabulary.vectors.find(key="kill"))
    vocabulary.to_disk(tmp_path / "vocab")
    space = load_space(tmp_path, WORDS)
    assert_whole(space)
    assert space.rows["slay"] == space.rows["kill"]


def test_a_pickle_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(KbError, match="mkdir, which was not run"):
        load(tmp_path, pickle.dumps((WORDS, Trap())))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a 1 2\n\nb 1\n", "line 3: 1 numbers where 2"),
        (b"a 1 2\nb 1 2 3\n", "line 2: 3 numbers where 2"),
        (b"a 1 2\nb 1 x\n", "line 2: could not convert"),
        (b"a 1 2\nb 1 nan\n", "line 2: a value is not a finite"),
        (b"3 2\na 1 2\nb 2 1\n", "line 1: the header promises 3 words, but 2"),
        (b"Some prose.\n", "line 1: expected a word and its numbers"),
        (NUMBERS.encode(), "WORDS,"),
        (b"", "holds no word vectors"),
        (b"a 1\nb 2\n", "two dimensions"),
        (binary()[:-6], "word 5 of 5: the file is cut short"),
        (b"4" + binary()[1:], "more data follows"),
        (python_2_pickle()[:-30], "not Polyglot's pickle"),
        (pickle.dumps((WORDS[1:], MATRIX)), "4 words, but"),
        (pickle.dumps((WORDS, MATRIX.astype(object))), "does not hold floats"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_file_is_explained(tmp_path, content, message):
    with pytest.raises(KbError, match=message):
        load(tmp_path, content)


def test_odd_words_and_spellings(tmp_path):
    text = ". . . 1 2\n\u00a0 3 4\nnothing 0 0\nRegen 5 6\ngrow_up 7 8\ngrow_up 9 9\n"
    space = load(tmp_path, b"6 2\n" + text.encode())
    assert set(space.rows) == {". . .", "Regen", "grow_up"}
    assert space.matrix[space.find(" Grow up")].tolist() == [7, 8]
    assert space.matrix[space.find("Regen")].tolist() == [5, 6]


def test_only_wanted_words_and_a_sample_are_held_whatever_the_order():
    entries = [(f"w{n}", lambda n=n: np.full(200, n + 1)) for n in range(8 * SAMPLE_SIZE)]
    tracemalloc.start()
    space = gather("many", entries, {"w7", "w8"})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(entries) * 200 * 4 / 2
    assert len(space.sample) == SAMPLE_SIZE <= len(space.rows) <= SAMPLE_SIZE + 2
    assert space.matrix[space.rows["w7"], 0] == 8
    assert gather("many", reversed(entries), {"w7", "w8"}).rows == space.rows
