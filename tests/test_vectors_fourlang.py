import numpy as np
import pytest

from kb.errors import KbError
from kb.vectors.fourlang import read_uses, write_spaces
from kb.vectors.load import load_space


def write_dictionary(path, definitions):
    lines = (f"{head}\t#\t#\t#\t1\t\tN\t{body}\ta comment\n" for head, body in definitions)
    path.write_text("".join(lines))
    return path


def test_definitions_lose_their_notation(tmp_path):
    definitions = [("Feed", "=AGT CAUSE[=PAT eat/12], <lack(hunger)>, @New_York, ' IS_A")]
    uses = read_uses(write_dictionary(tmp_path / "4lang", definitions))
    assert uses == [("feed", word) for word in ("CAUSE", "eat", "lack", "hunger", "IS_A")]


def test_words_with_like_definitions_lie_together(tmp_path):
    ring = [(f"w{n}", f"w{(n + 1) % 300}, w{(n + 2) % 300}") for n in range(300)]
    dictionary = write_dictionary(tmp_path / "4lang", [*ring, ("w70", "HAS"), ("isle", "sea")])
    paths = write_spaces(dictionary, tmp_path / "spaces")
    assert len({path.read_bytes() for path in paths}) == 24
    for path in paths:
        space = load_space(path, ())
        first, near, far = (space.matrix[space.rows[word]] for word in ("w0", "w1", "w150"))
        assert np.linalg.norm(first - near) < np.linalg.norm(first - far)
        assert f"-{len(first)}-" in path.name
        assert (np.linalg.norm(first) == pytest.approx(1)) == ("unit" in path.name)
        assert ("has" in space.rows) == ("relations" in path.name)
        assert "isle" not in space.rows
    with pytest.raises(KbError, match="--overwrite"):
        write_spaces(dictionary, tmp_path / "spaces")


@pytest.mark.parametrize(
    ("text", "message"), [("\nword\tno more\n", "line 2"), ("", "connect 0 words")]
)
def test_another_file_is_refused(tmp_path, text, message):
    (tmp_path / "4lang").write_text(text)
    with pytest.raises(KbError, match=message):
        write_spaces(tmp_path / "4lang", tmp_path / "spaces")
    assert not (tmp_path / "spaces").exists()
