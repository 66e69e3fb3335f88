import hashlib
import io
import json
import zipfile

import pytest
from replay import DROP, PDF, Replay, Reply, needs_replies, redirect

from pincite.errors import TransientError
from pincite.schemas.works import Work
from pincite.sources.pasted import parse_identifier
from pincite.sources.services import fetching
from pincite.sources.services.arxiv import all_words
from pincite.sources.services.describing import describe
from pincite.sources.services.matching import match_work
from pincite.sources.services.queries import run_query, search_works
from pincite.sources.services.records import plain

PAGE = "<!DOCTYPE html><html><head><title>Damp cultures</title>{}</head><body><p>They grew.</p></body></html>"
JATS = "<?xml version='1.0'?><!-- a note --><article><front/><body><p>They grew.</p></body></article>"
PNAS = "10.1073/pnas.1414271111"
TITLE = "A study of damp cultures in the dark"
SEARCHES = {"arxiv": "/api/query", "openalex": "/works", "europepmc": "/search", "ntrs": "/api/citations/search"}
FEED = '<feed><totalResults xmlns="http://a9.com/-/spec/opensearch/1.1/">0</totalResults></feed>'
EMPTY = {
    "arxiv": FEED,
    "openalex": '{"meta": {"next_cursor": null}, "results": []}',
    "europepmc": '{"hitCount": 0, "resultList": {"result": []}}',
    "ntrs": '{"stats": {"total": 0}, "results": []}',
}
FAILURES = [Reply(status=429), Reply(status=502), DROP, Reply(PAGE), Reply("[]"), Reply('{"message": 1}')]


@pytest.fixture
def replay(monkeypatch):
    monkeypatch.delenv("OPENALEX_API_KEY", raising=False)
    with Replay() as replay:
        replay.route("europepmc", "/search", EMPTY["europepmc"])
        yield replay


@pytest.fixture
def client(replay, tmp_path):
    return replay.client(tmp_path / "state", egress="scholarly")


@pytest.fixture
def target(tmp_path):
    return tmp_path / "out" / "paper"


@pytest.fixture
def fetch(client, target):
    def run(text, client=client, **options):
        return fetching.fetch(client, parse_identifier(text), target, max_bytes=10**6, **options)

    return run


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def edited(reply, **changes):
    return json.dumps(json.loads(reply.body) | changes)


def openalex_work(number=10, doi="10.1000/a", year=2020, author="Ada Moss", **fields):
    basics = {"title": TITLE, "publication_year": year, "authorships": [{"author": {"display_name": author}}]}
    return {"id": f"https://openalex.org/W{number}", "doi": doi and f"https://doi.org/{doi}", **basics, **fields}


def openalex_list(*works, cursor=None):
    return json.dumps({"meta": {"next_cursor": cursor}, "results": works})


def crossref_list(*replies):
    return json.dumps({"message": {"items": [json.loads(reply.body)["message"] for reply in replies]}})


def stock_pmc(replay, pmcid, recording, **files):
    """Put an article in the bucket, with the MD5s of the given files in place of the recorded ones."""
    listing = replay.recorded("ncbi/s3_versions.xml").body.replace(b"PMC9984800", pmcid.encode())
    urls = {
        f"{kind}_url": f"s3://pmc-oa-opendata/{pmcid}.1/{pmcid}.1.{kind}?md5={hashlib.md5(content).hexdigest()}"
        for kind, content in files.items()
    }
    replay.route("pmc", "/", listing)
    replay.route("pmc", f"/{pmcid}.1/{pmcid}.1.json", edited(replay.recorded(f"ncbi/{recording}"), **urls))
    for kind, content in files.items():
        replay.route("pmc", f"/*.{kind}", content)


@needs_replies
def test_an_arxiv_paper_is_fetched_by_its_version(replay, fetch, target):
    replay.route("arxiv", "/api/query", replay.recorded("arxiv/id_old_style.xml"))
    replay.route("arxiv", "/pdf/astro-ph/0601001v1", PDF)
    work, file, reason, settled, _ = fetch("astro-ph/0601001")
    assert file[:4] == (replay.url("arxiv", "/pdf/astro-ph/0601001v1"), sha256(PDF), len(PDF), "pdf")
    assert (reason, settled, target.read_bytes()) == (None, True, PDF)
    assert work.title.startswith("Frequency of Hot Jupiters")
    assert (work.authors[2], work.year, work.arxiv_id) == ("B. Scott Gaudi", 2006, "astro-ph/0601001")
    assert work.tags == ["preprint", "astro-ph"]


@needs_replies
def test_a_batch_of_arxiv_ids_costs_one_metadata_call(replay, client, fetch):
    replay.route("arxiv", "/api/query", replay.recorded("arxiv/id_batch_one_missing.xml"))
    replay.route("arxiv", "/pdf/1707.08567v1", PDF)
    missing, known = map(parse_identifier, ["0808.05394", "1707.08567"])
    works = describe(client, [missing, known])
    assert list(works) == [known]
    assert fetch("1707.08567", work=works[known]).file
    assert [request.path for request in replay.requests] == ["/api/query", "/pdf/1707.08567v1"]
    assert replay.requests[0].query == {"id_list": "0808.05394,1707.08567", "max_results": "2"}


@needs_replies
def test_an_id_that_arxiv_rejects_does_not_cost_the_batch(replay, client):
    error = replay.recorded("arxiv/error_bad_id.xml").body.replace(b"abc", b"1799.0001")
    replay.route("arxiv", "/api/query", Reply(error, 400), replay.recorded("arxiv/id_hit.xml"))
    assert list(map(str, describe(client, map(parse_identifier, ["1799.0001", "1707.08567v1"])))) == [
        "arxiv:1707.08567v1"
    ]


@needs_replies
@pytest.mark.parametrize(
    ("recording", "message"), [("id_unknown_empty.xml", "has no paper"), ("id_hit.xml", "list an earlier version")]
)
def test_an_unknown_or_withdrawn_arxiv_paper_is_settled(replay, fetch, recording, message):
    replay.route("arxiv", "/api/query", replay.recorded(f"arxiv/{recording}"))
    fetched = fetch("1707.08567")
    assert (fetched.file, fetched.settled, message in fetched.reason) == (None, True, True)


@pytest.mark.parametrize("status", [403, 406])
def test_a_block_by_arxiv_stops_all_requests_to_it(replay, fetch, tmp_path, status):
    replay.route("arxiv", "/*", Reply(status=status))
    for fetched in (fetch("1707.08567"), fetch("2005.11401", replay.client(tmp_path / "state"))):
        assert not fetched.settled
        assert f"(HTTP {status}); build again after" in fetched.reason
    assert len(replay.requests) == 1


def test_arxiv_files_are_fetched_while_its_api_is_down(replay, fetch):
    replay.route("arxiv", "/api/query", Reply(status=500))
    replay.route("arxiv", "/pdf/2005.11401v2", PDF)
    fetched = fetch("2005.11401v2")
    assert (fetched.file.format, fetched.work) == ("pdf", Work(arxiv_id="2005.11401"))


@needs_replies
@pytest.mark.parametrize("first", [Reply(PAGE), Reply(status=403), Reply(PDF[:20]), DROP])
def test_a_doi_moves_on_to_the_next_location(replay, fetch, target, first):
    replay.route("crossref", "/*", Reply(status=503))
    replay.route("openalex", f"/works/doi:{PNAS}", replay.recorded("openalex/work_by_doi.json"))
    replay.route("openalex", "/europepmc.org/*", first)
    replay.route("openalex", "/escholarship.org/content/*", PDF)
    work, file, *_ = fetch(PNAS)
    assert "escholarship.org" in file.url
    assert target.read_bytes() == PDF
    assert (work.doi, work.pmid, work.year, work.retracted) == (PNAS, "25349395", 2014, False)
    assert work.tags[:2] == ["article", "Microbial metabolism and enzyme function"]
    assert replay.asked("pmc")[0].query["prefix"] == "PMC4234579."
    assert not any("hypoxia" in str(request[:3]) for request in replay.requests)


@needs_replies
def test_an_article_is_had_from_arxiv_when_its_publisher_refuses(replay, fetch):
    survey = json.loads(replay.recorded("openalex/search_page1.json").body)["results"][1]
    replay.route("openalex", "/works/W3212386989", json.dumps(survey))
    replay.route("arxiv", "/pdf/2111.07624", PDF)
    fetched = fetch("W3212386989")
    assert (fetched.file.url, fetched.file.licence) == (replay.url("arxiv", "/pdf/2111.07624"), None)
    assert (fetched.work.doi, fetched.work.arxiv_id) == ("10.1007/s41095-022-0271-y", "2111.07624")


@needs_replies
def test_pmc_supplies_a_pdf_while_the_others_are_down(replay, fetch):
    for service in ("openalex", "crossref", "europepmc"):
        replay.route(service, "/*", DROP)
    stock_pmc(replay, "PMC9984800", "s3_metadata_open.json", pdf=PDF, xml=JATS.encode())
    work, file, *_ = fetch("PMC9984800")
    assert (file.format, file.licence, work.doi) == ("pdf", "cc-by-nc-nd", "10.1016/j.esmoop.2023.100788")
    replay.route("pmc", "/*.pdf", PDF + b"\n")
    assert fetch("PMC9984800").file.format == "jats"
    replay.route("pmc", "/*.xml", Reply(status=404))
    assert "MD5" in fetch("PMC9984800").reason


@needs_replies
def test_a_pmid_leads_to_an_author_manuscript(replay, fetch):
    replay.route("europepmc", "/search", replay.recorded("europepmc/search_by_pmid.json"))
    stock_pmc(replay, "PMC3040717", "s3_metadata_manuscript.json", xml=JATS.encode())
    work, file, *_ = fetch("20516115")
    assert (file.format, file.licence) == ("jats", "tdm")
    assert (work.authors[0], work.doi, work.tags) == ("MS Lee", "10.1158/0008-5472.can-09-4563", ["article"])
    assert [request.query["query"] for request in replay.asked("europepmc")] == ["EXT_ID:20516115 AND SRC:MED"]


@needs_replies
def test_europe_pmc_is_asked_for_full_text_only_if_it_is_open(replay, fetch):
    replay.route("europepmc", "/search", replay.recorded("europepmc/search_core_page1.json"))
    replay.route("europepmc", "/PMC12938590/fullTextXML", replay.recorded("europepmc/fulltext.xml"))
    closed = fetch("41792208")
    assert (closed.reason, closed.settled) == ("no open copy is known; add the file yourself", True)
    work, file, *_ = fetch("41744547")
    assert (file.format, file.licence, work.authors[0]) == ("jats", "cc-by", "Lihong Dai")
    replay.route("europepmc", "/PMC12938590/fullTextXML", "<article><front/></article>", JATS[:-9])
    assert "only the abstract" in fetch("41744547").reason
    assert "cut short" in fetch("41744547").reason


@needs_replies
def test_a_paper_with_no_file_keeps_what_was_learnt(replay, fetch):
    replay.route("crossref", "/works/10.1177/*", replay.recorded("crossref/work_retracted_trimmed.json"))
    replay.route("crossref", "/works/10.1000/*", replay.recorded("crossref/error_404_arxiv_doi.txt", status=404))
    replay.route("openalex", "/*", replay.recorded("openalex/error_404.html", status=404))
    work, file, _, settled, _ = fetch("10.1177/1758835920922055")
    assert (file, settled, work.retracted, work.authors[1]) == (None, True, True, "Dylan C. Dean")
    assert fetch("10.1000/unknown")[1:4] == (None, "no service knows it; check the identifier", True)


@needs_replies
def test_an_ntrs_report_is_fetched_by_its_link(replay, fetch):
    for report in json.loads(replay.recorded("ntrs/search_trimmed.json").body)["results"]:
        replay.route("ntrs", f"/api/citations/{report['id']}", json.dumps(report))
    replay.route("ntrs", "/api/citations/20140013470/downloads/20140013470.pdf", PDF, PAGE)
    work, file, *_ = fetch("20140013470")
    assert (work.authors, work.year, file.licence) == (["Carlos I. Calle"], 2014, "gov-public-use-permitted")
    assert work.tags[:2] == ["abstract", "Lunar And Planetary Science And Exploration"]
    assert fetch("20140013470").reason == "NTRS sent a web page in place of a PDF"
    assert "no open copy" in fetch("20070034695").reason


@pytest.mark.parametrize("failure", FAILURES)
def test_an_outage_or_a_malformed_reply_is_an_unsettled_reason(replay, client, fetch, failure):
    wanted = ["2005.11401", "10.1000/a", "123", "PMC123", "20140013470", "W123"]
    for service in replay.services:
        replay.route(service, "/*", failure)
    assert [(fetched.file, fetched.settled) for fetched in map(fetch, wanted)] == [(None, False)] * len(wanted)
    assert describe(client, map(parse_identifier, wanted)) == {}


def test_with_egress_off_nothing_is_sent(replay, fetch, tmp_path):
    client = replay.client(tmp_path, egress="off")
    fetched = fetch("10.1000/a", client)
    assert (fetched.settled, fetched.reason.count("network.egress")) == (False, 1)
    assert "network.egress" in run_query(client, "arxiv", "moss", 5).problem
    with pytest.raises(TransientError, match="scholarly"):
        match_work(replay.client(tmp_path), TITLE, ["Ada Moss"], 2020)
    assert replay.requests == []


def test_a_location_in_a_reply_may_not_be_private(replay, fetch, tmp_path):
    urls = [replay.url("web", "/a.pdf"), (tmp_path / "a.pdf").as_uri(), "http://[", replay.url("openalex", "/hop")]
    locations = [{"is_oa": True, "pdf_url": url} for url in urls]
    replay.route("openalex", "/works/*", json.dumps(openalex_work(locations=locations)))
    replay.route("openalex", "/hop", redirect(urls[0]))
    assert "private" in fetch("10.1000/a").reason
    assert replay.asked("web") == []


def docx():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", "<document/>")
    return content.getvalue()


@pytest.mark.parametrize(
    ("path", "body", "media_type", "outcome"),
    [
        ("/a", PDF, "text/html", "pdf"),
        ("/a.pdf", PDF, None, "pdf"),
        ("/a", PAGE, None, "html"),
        ("/a", docx(), None, "docx"),
        ("/a", JATS, None, "jats"),
        ("/a.md", "# Damp cultures", "text/plain", "markdown"),
        ("/a.pdf", PAGE, "text/html", "a web page in place of a PDF"),
        ("/a", PAGE, "application/pdf", "a web page in place of a PDF"),
        ("/a", PAGE.replace("Damp cultures", "Just a moment..."), None, "a web page in place of a paper"),
        ("/a.pdf", b"", None, "an empty file in place of a PDF"),
        ("/a", b"%PDF-1.5\nstartxref\n0\n%%EOF\n1 0 obj", None, "a PDF that is cut short"),
        ("/a.docx", docx()[:-30], None, "something unreadable in place of a DOCX file"),
        ("/a", "{}", "application/json", "something unreadable in place of a paper"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_a_listed_url_is_judged_by_its_bytes(replay, fetch, target, path, body, media_type, outcome):
    replay.route("web", path, Reply(body, headers={"Content-Type": media_type}))
    fetched = fetch(replay.url("web", path))
    assert (fetched.file.format if fetched.file else fetched.reason.removeprefix("127.0.0.1 sent ")) == outcome
    assert list(target.parent.iterdir()) == ([target] if fetched.file else [])


def test_a_landing_page_leads_to_its_pdf_but_not_to_a_private_one(replay, fetch):
    tags = '<meta name="citation_author" content="Moss, Ada"><meta name="citation_pdf_url" content="{}">'
    replay.route("web", "/a", *(PAGE.format(tags.format(url)) for url in ("b.pdf", replay.url("pmc", "/b.pdf"))))
    replay.route("web", "/b.pdf", PDF)
    work, file, *_ = fetch(replay.url("web", "/a").replace("//", "//me:hunter2@"))
    assert (file.url, file.format, work.authors) == (replay.url("web", "/b.pdf"), "pdf", ["Ada Moss"])
    assert "private" in fetch(replay.url("web", "/a")).reason
    assert replay.asked("pmc") == []


def test_changed_bytes_are_reported_and_not_kept(replay, fetch, target):
    replay.route("web", "/a.pdf", PDF, PDF + b"\n")
    assert fetch(replay.url("web", "/a.pdf"), sha256=sha256(PDF).upper()).file
    fetched = fetch(replay.url("web", "/a.pdf"), sha256=sha256(PDF))
    assert (fetched.file, fetched.changed, target.read_bytes()) == (None, True, PDF)
    assert all(part in fetched.reason for part in ("changed", sha256(PDF), sha256(PDF + b"\n")))


def test_a_locked_url_is_trusted_only_at_a_service_or_on_request(replay, client, target):
    def again(site, **options):
        replay.route(site, "/a", PDF)
        return fetching.fetch_again(
            client, replay.url(site, "/a"), target, max_bytes=999, sha256=sha256(PDF), **options
        )

    assert "private" in again("web").reason
    assert again("web", trusted=True).file.sha256 == again("arxiv").file.sha256 == sha256(PDF)


@pytest.mark.parametrize("key", ["hunter2", "hunter2\nmore", "hunter2é"])
def test_the_openalex_key_goes_only_in_its_header(replay, fetch, tmp_path, monkeypatch, key):
    monkeypatch.setenv("OPENALEX_API_KEY", key)
    replay.route("openalex", "/*", Reply(f"bad key {key}", 401))
    fetched = fetch("10.1000/a")
    assert "$OPENALEX_API_KEY" in fetched.reason
    assert "hunter2" not in str([fetched, *(request[:3] for request in replay.requests)])
    sent = [(request.site, request.headers["Authorization"]) for request in replay.requests]
    assert [one for one in sent if one[1]] == ([("openalex", "Bearer hunter2")] if key == "hunter2" else [])


def test_a_spent_budget_stops_lists_but_not_single_works(replay, client):
    replay.route("openalex", "/works", Reply('{"message": "Insufficient budget."}', 429, {"Retry-After": "5"}))
    replay.route("openalex", "/works/*", json.dumps(openalex_work(is_retracted=True)))
    assert "build again after" in run_query(client, "openalex", "moss", 5).problem
    assert [work.retracted for work in describe(client, [parse_identifier("10.1000/a")]).values()] == [True]
    assert [request.path for request in replay.asked("openalex")] == ["/works", "/works/doi:10.1000/a"]


def test_a_paid_filter_is_not_tried_again(replay, client):
    replay.route("openalex", "/works", Reply('{"error": "Plan upgrade required"}', 429))
    assert "paid plans" in run_query(client, "openalex", "filter=from_created_date:2026-01-01", 5).problem
    assert [request.query["filter"] for request in replay.requests] == ["from_created_date:2026-01-01"]


@needs_replies
def test_dois_are_described_in_batches(replay, tmp_path):
    recordings = ["work_with_correction", "work_retracted_trimmed", "work_preprint"]
    replay.route("crossref", "/works", crossref_list(*(replay.recorded(f"crossref/{one}.json") for one in recordings)))
    replay.route("openalex", "/works", replay.recorded("openalex/filter_doi_keyless.json"))
    dois = ["10.1371/journal.pone.0033693", "10.1177/1758835920922055", "10.1101/2024.04.01.587366"]
    dois += ["10.1016/s0140-6736(10)60175-4", "10.1000/unknown"]
    works = describe(replay.client(tmp_path, email="ada@lab.example"), map(parse_identifier, dois))
    corrected, retracted, preprint, notice = works.values()
    assert [work.retracted for work in works.values()] == [False, True, False, False]
    assert (corrected.cited_dois[0], retracted.year) == ("10.1038/sj.npp.1301164", 2020)
    assert (preprint.tags, notice.pmid) == (["preprint", "Genomics"], "20137807")
    assert [(request.query["filter"], request.query.get("mailto")) for request in replay.requests] == [
        (",".join(f"doi:{doi}" for doi in dois), "ada@lab.example"),
        ("doi:" + "|".join(dois), None),
    ]


@needs_replies
def test_a_pmid_is_described_through_its_doi(replay, client):
    replay.route("europepmc", "/search", replay.recorded("europepmc/search_by_pmid.json"))
    replay.route("crossref", "/*", DROP)
    replay.route(
        "openalex", "/works", openalex_list(openalex_work(doi="10.1158/0008-5472.can-09-4563", is_retracted=True))
    )
    works = describe(client, map(parse_identifier, ["20516115", "PMC3040717"]))
    assert [(work.pmid, work.retracted) for work in works.values()] == [("20516115", True)] * 2


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        ("damp cultures", "damp AND cultures"),
        ('ti:"damp or dark" and (moss OR fern) AND NOT au:lee', 'ti:"damp or dark" AND (moss OR fern) ANDNOT au:lee'),
        (
            "abs:(a b) submittedDate:[202601010000 TO 202602010000]",
            "abs:(a AND b) AND submittedDate:[202601010000 TO 202602010000]",
        ),
    ],
)
def test_bare_words_for_arxiv_are_all_required(query, sent):
    assert all_words(query) == sent


@needs_replies
def test_an_arxiv_query_pages_up_to_its_cap(replay, client):
    replay.route("arxiv", "/api/query", *(replay.recorded(f"arxiv/search_page{number}.xml") for number in (1, 2)))
    found, problem = run_query(client, "arxiv", "software testing", 15)
    assert (len(found), problem, str(found[0][0]), str(found[10][0])) == (
        15,
        None,
        "arxiv:2202.12139",
        "arxiv:2403.16981",
    )
    assert [[request.query[name] for name in ("search_query", "start", "sortBy")] for request in replay.requests] == [
        ["software AND testing", start, "submittedDate"] for start in ("0", "10")
    ]


@needs_replies
def test_an_openalex_query_follows_the_cursor_and_drops_duplicates(replay, client):
    first = edited(replay.recorded("openalex/search_page1.json"), meta={"next_cursor": "next="})
    second = openalex_list(json.loads(first)["results"][0], {"id": None}, openalex_work(doi=None))
    replay.route("openalex", "/works", first, second)
    found, problem = run_query(client, "openalex", "attention*?", 50)
    assert (len(found), problem, str(found[3][0])) == (4, None, "openalex:W10")
    assert [(request.query["search"], request.query["cursor"]) for request in replay.requests] == [
        ("attention", "*"),
        ("attention", "next="),
    ]


@needs_replies
def test_a_europe_pmc_query_follows_the_cursor(replay, client):
    pages = [replay.recorded(f"europepmc/{name}.json") for name in ("search_core_page1", "search_single_page")]
    replay.route("europepmc", "/search", *pages)
    found, problem = run_query(client, "europepmc", "attention", 50)
    assert (len(found), problem, str(found[2][0])) == (8, None, "pmcid:PMC13013079")
    assert found[6][1].title.startswith("Rare, protein-truncating variants in ATM, CHEK2 and")
    assert [request.query["cursorMark"] for request in replay.requests] == ["*", "AoIIQYg13Sg1NTE5MTg0MQ=="]


@needs_replies
def test_an_ntrs_query_stops_at_a_page_with_nothing_new(replay, client):
    replay.route("ntrs", "/api/citations/search", replay.recorded("ntrs/search_trimmed.json"))
    found, problem = run_query(client, "ntrs", "mars rover", 50)
    assert ([str(identifier) for identifier, _ in found], problem) == (["ntrs:20070034695", "ntrs:20140013470"], None)
    assert [request.query["page.from"] for request in replay.requests] == ["0", "2"]


@pytest.mark.parametrize("service", SEARCHES)
def test_a_query_may_find_nothing(replay, client, service):
    replay.route(service, SEARCHES[service], EMPTY[service])
    assert run_query(client, service, "moss", 5) == ([], None)


@needs_replies
@pytest.mark.parametrize("failure", FAILURES[:4])
def test_a_query_keeps_the_pages_before_a_failure(replay, client, failure):
    first_pages = {
        "arxiv": replay.recorded("arxiv/search_page1.xml"),
        "openalex": openalex_list(openalex_work(), cursor="next"),
        "europepmc": replay.recorded("europepmc/search_core_page1.json"),
        "ntrs": replay.recorded("ntrs/search_trimmed.json"),
    }
    for service, page in first_pages.items():
        replay.route(service, SEARCHES[service], page, failure)
    results = [run_query(client, service, "moss", 50) for service in SEARCHES]
    assert [len(result.found) for result in results] == [10, 1, 3, 2]
    assert [result.problem.split()[0] for result in results] == ["arXiv", "OpenAlex", "Europe", "NTRS"]


@needs_replies
def test_a_search_proposes_the_best_matches(replay, client):
    replay.route("openalex", "/works", replay.recorded("openalex/search_preprint_and_article.json"))
    found = search_works(client, "chemistry tools", 5)
    assert [str(identifier) for identifier, _ in found] == ["doi:10.1038/s42256-024-00832-8", "arxiv:2304.05376"]
    assert "sort" not in replay.requests[0].query


@needs_replies
def test_a_top_hit_that_is_another_paper_is_no_match(replay, client):
    replay.route("crossref", "/works", replay.recorded("crossref/search_wrong_top_hit.json"))
    replay.route("openalex", "/works", EMPTY["openalex"], Reply(status=503))
    assert match_work(client, "Attention is All you Need", ["Ashish Vaswani"], 2017) == (None, [])
    with pytest.raises(TransientError, match="OpenAlex"):
        match_work(client, "Attention is All you Need", ["Ashish Vaswani"], 2017)


@needs_replies
def test_a_match_comes_from_either_service(replay, client):
    replay.route("crossref", "/works", crossref_list(replay.recorded("crossref/work_retracted_trimmed.json")), DROP)
    title = "MYC is a prognostic biomarker and potential therapeutic target in osteosarcoma"
    assert match_work(client, title, ["Feng W"], 2020).work.retracted
    assert replay.asked("openalex") == []
    replay.route("openalex", "/works", replay.recorded("openalex/search_preprint_and_article.json"))
    match = match_work(client, "Augmenting large language models with chemistry tools", ["Bran, A."], 2023)
    assert match.work.doi == "10.1038/s42256-024-00832-8"


@pytest.mark.parametrize(
    ("works", "doi", "candidates"),
    [
        ([{"doi": "10.1101/123"}, {"year": 2022}], "10.1000/a", 0),
        ([{"doi": "10.1101/123"}], "10.1101/123", 0),
        ([{}, {"doi": None}], "10.1000/a", 0),
        ([{}, {"doi": "10.1000/b"}], None, 2),
        ([{"year": 2011}], None, 1),
        ([{"author": "Bo Fern"}], None, 1),
    ],
)
def test_a_match_is_checked_against_author_and_year(replay, client, works, doi, candidates):
    replay.route("crossref", "/works", crossref_list())
    replay.route("openalex", "/works", openalex_list(*(openalex_work(10 + n, **work) for n, work in enumerate(works))))
    match = match_work(client, TITLE, ["Ada Moss"], 2020)
    assert (match.work and match.work.doi, len(match.candidates)) == (doi, candidates)


def test_markup_goes_and_mathematics_stays():
    marked = '<jats:italic>Moss</jats:italic> &amp;amp;\n CO<sub>2</sub> <mml:mi a="b">x</mml:mi>\x1b'
    assert plain(marked) == "Moss & CO2 x\ufffd"
    assert plain("List<T> if a<b and c>d") == "List<T> if a<b and c>d"
