"""Building from a list of WET files and from a Hub dataset, on a server that keeps failing."""

import gzip
import io
import json
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
import pytest
from distributed import LocalCluster
from helpers import counts, reports
from test_sources_markup import warc_record

import kb
from kb.builder import extracting
from kb.sources import fetching, remote

PAGES = [reports(150, seed) for seed in range(3)]
FOREIGN = "Tequila caused a fiesta."
LIST = "/crawl-data/CC-1/wet.paths.gz"
DATASET = "hf://datasets/lab/web/sample"


def wet(texts):
    def record(text, language):
        mark = f"text/plain\r\nWARC-Identified-Content-Language: {language}"
        page = warc_record("conversion", mark, text.encode())
        return gzip.compress(page.replace(b"/conversion", b"/" + text.split()[1].encode()))

    return record(FOREIGN, "spa") + b"".join(record(text, "eng") for text in texts)


def parquet(texts):
    file = io.BytesIO()
    rows = {"text": [FOREIGN, *texts], "language": ["es"] + ["en"] * len(texts)}
    pl.DataFrame(rows).with_columns(language_score=0.9).write_parquet(file, row_group_size=40)
    return file.getvalue()


def files():
    archives = {f"/crawl-data/CC-1/{n}.warc.wet.gz": wet(texts) for n, texts in enumerate(PAGES)}
    served = archives | {LIST: gzip.compress("\n".join(path[1:] for path in archives).encode())}
    for n, texts in enumerate(PAGES):  # a file to each page of the listing
        served[f"/datasets/lab/web/resolve/main/sample/{n}.parquet"] = data = parquet(texts)
        entry = {"type": "file", "path": f"sample/{n}.parquet", "size": len(data), "oid": f"o{n}"}
        query = f"cursor={n}" if n else "recursive=true"
        served[f"/api/datasets/lab/web/tree/main/sample?{query}"] = json.dumps([entry]).encode()
    return served


class Handler(BaseHTTPRequestHandler):
    """Of each file's requests, the first gets 503, the second is dropped and the third stalls."""

    def do_GET(self):
        server = self.server
        server.requests[self.path] += 1
        turn = server.requests[self.path] if server.is_faulty else 0
        if self.path not in server.files:
            return self.send_error(404)
        if turn == 1 or self.path in server.down:
            return self.send_error(503)
        whole = server.files[self.path]
        start = int(self.headers["Range"][6:-1]) if server.serves_ranges else 0
        self.send_response(206 if server.serves_ranges else 200)
        self.send_header("Content-Range", f"bytes {start}-{len(whole) - 1}/{len(whole)}")
        self.send_header("Content-Length", len(whole) - start)
        following = int(self.path[-1]) + 1 if "cursor" in self.path else 1
        if "/tree/" in self.path and following < len(PAGES):
            page = f"{server.address}{self.path.partition('?')[0]}?cursor={following}"
            self.send_header("Link", f'<{page}>; rel="next"')
        self.end_headers()
        body = whole[start:]
        self.wfile.write(body[: len(body) // 2] if turn in (2, 3) else body)
        if turn == 3:
            time.sleep(0.5)

    def log_message(self, *_):
        pass


def be_impatient():
    fetching.STALL_SECONDS, fetching.PAUSES = 0.3, (0.01,) * 6


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(fetching, "STALL_SECONDS", 0.3)
    monkeypatch.setattr(fetching, "PAUSES", (0.01,) * 6)
    monkeypatch.setattr(extracting, "PART_BYTES", 3000)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.down = files(), Counter(), set()
        server.is_faulty = server.serves_ranges = True
        server.address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("HF_ENDPOINT", server.address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "plain.db"
    kb.build([text for texts in PAGES for text in texts], path)
    return counts(path)


def corpus(server, kind):
    return server.address + LIST if kind == "wet" else DATASET


@pytest.mark.parametrize("kind", ["wet", "hub"])
def test_faults_change_no_count(server, expected, kind):
    summary = kb.build(corpus(server, kind))
    assert (summary.documents, summary.foreign_pages) == (450, 3)
    assert counts("kb.db") == expected


@pytest.mark.parametrize(("kind", "suffix"), [("wet", ".warc.wet.gz"), ("hub", ".parquet")])
def test_a_build_goes_on_after_an_outage(server, expected, tmp_path, kind, suffix):
    *finished, last = (path for path in server.files if path.endswith(suffix))
    server.is_faulty, server.down = False, {last}
    with pytest.raises(kb.KbError, match="status 503.*Repeat the command"):
        kb.build(corpus(server, kind), jobs=1)
    stored = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert stored and not any(server.files[path] in stored for path in finished)
    server.down, server.requests = set(), Counter()
    kb.build(corpus(server, kind))
    assert server.requests[finished[1]] == 0 and counts("kb.db") == expected


@pytest.mark.parametrize("kind", ["wet", "hub"])
def test_more_files_can_be_added_later(server, expected, kind):
    server.is_faulty = False
    assert kb.build(corpus(server, kind), max_files=2).sources == 2
    assert kb.build(corpus(server, kind)).sources == 1
    assert counts("kb.db") == expected


@pytest.mark.parametrize("serves_ranges", [True, False])
@pytest.mark.parametrize("copied", [0, 1 << 20])
def test_one_download_survives_faults(server, monkeypatch, serves_ranges, copied):
    monkeypatch.setattr(remote, "COPIED_BYTES", copied)
    server.serves_ranges = serves_ranges
    assert kb.build(f"{server.address}/crawl-data/CC-1/0.warc.wet.gz").documents == 150


def test_a_missing_file_costs_no_other(server):
    server.is_faulty = False
    del server.files["/crawl-data/CC-1/1.warc.wet.gz"]
    with pytest.raises(kb.KbError, match=r"1.warc.wet.gz \(404(.|\n)*other sources were added"):
        kb.build(server.address + LIST)


def test_on_a_cluster(server, expected, tmp_path):
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        with cluster.get_client() as client:
            client.run(be_impatient)
        shared = {"scheduler": cluster.scheduler_address, "storage": (tmp_path / "s").as_uri()}
        texts = [text for some in PAGES for text in some]
        for name, given in {"wet": server.address + LIST, "hub": DATASET, "texts": texts}.items():
            kb.build(given, f"{name}.db", **shared)
            assert counts(f"{name}.db") == expected, name
